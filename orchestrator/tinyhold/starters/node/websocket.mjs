// Just enough of a WebSocket server (RFC 6455) for the game, so that there is nothing to install.
import { createHash } from "node:crypto";
import { createServer } from "node:http";

const GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
const [TEXT, CLOSE, PING, PONG] = [1, 8, 9, 10];
const MAX_MESSAGE_BYTES = 32 * 2 ** 20;

/** @typedef {{ send: (...texts: string[]) => void, close: () => void }} Socket */

/**
 * @param {number} port
 * @param {(origin: string) => boolean} acceptsOrigin
 * @param {(socket: Socket) => (text: string) => void} onConnection
 *   It returns the function that gets each text message.
 */
export function listen(port, acceptsOrigin, onConnection) {
  const server = createServer((_request, response) => response.writeHead(426).end());
  server.on("upgrade", (request, socket) => {
    socket.on("error", () => socket.destroy());
    socket.on("end", () => socket.end());
    if (!acceptsOrigin(request.headers.origin ?? "")) {
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
      return;
    }
    const accept = createHash("sha1").update(request.headers["sec-websocket-key"] + GUID);
    request.socket.setNoDelay(true);
    socket.write(
      "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" +
        `Sec-WebSocket-Accept: ${accept.digest("base64")}\r\n\r\n`,
    );
    // Messages that leave in one write wake the game only once.
    /** @type {Socket["send"]} */
    const send = (...texts) => socket.write(Buffer.concat(texts.map((text) => frame(TEXT, text))));
    const close = () => socket.end(frame(CLOSE, ""));
    readFrames(socket, close, onConnection({ send, close }));
  });
  return server.listen(port, "127.0.0.1");
}

/** @param {number} opcode @param {string | Buffer} payload */
function frame(opcode, payload) {
  const size = Buffer.byteLength(payload);
  const start = size < 126 ? 2 : size < 65536 ? 4 : 10;
  const data = Buffer.allocUnsafe(start + size);
  data[0] = 0x80 | opcode;
  data[1] = size < 126 ? size : size < 65536 ? 126 : 127;
  if (start === 4) data.writeUInt16BE(size, 2);
  if (start === 10) data.writeBigUInt64BE(BigInt(size), 2);
  if (typeof payload === "string") data.write(payload, start);
  else payload.copy(data, start);
  return data;
}

/**
 * @param {import("node:stream").Duplex} socket
 * @param {() => void} close
 * @param {(text: string) => void} onText
 */
function readFrames(socket, close, onText) {
  /** @type {Buffer[]} */
  let chunks = [];
  let buffered = 0;
  let needed = 6; // the shortest header that a client can send
  /** @type {Buffer[]} */
  let fragments = [];
  let messageBytes = 0;

  socket.on("data", (chunk) => {
    chunks.push(chunk);
    buffered += chunk.length;
    while (buffered >= needed && socket.writable) {
      const data = chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
      chunks = [data];
      const short = data[1] & 0x7f;
      const start = short < 126 ? 6 : short === 126 ? 8 : 14;
      needed = start;
      if (buffered < needed) return;
      const size =
        short < 126
          ? short
          : short === 126
            ? data.readUInt16BE(2)
            : Number(data.readBigUInt64BE(2));
      if (messageBytes + size > MAX_MESSAGE_BYTES) return close();
      needed = start + size;
      if (buffered < needed) return;

      const payload = unmasked(data.subarray(start, needed), data.subarray(start - 4, start));
      buffered -= needed;
      chunks = buffered ? [data.subarray(needed)] : [];
      needed = 6;
      const opcode = data[0] & 0x0f;
      if (opcode === CLOSE) close();
      else if (opcode === PING) socket.write(frame(PONG, payload));
      else if (opcode !== PONG) receive(payload, data[0] >= 0x80);
    }
  });

  /** @param {Buffer} payload @param {boolean} isLast */
  function receive(payload, isLast) {
    fragments.push(payload);
    messageBytes += payload.length;
    if (!isLast) return;
    const message = fragments.length === 1 ? payload : Buffer.concat(fragments);
    [fragments, messageBytes] = [[], 0];
    onText(message.toString());
  }
}

/** @param {Buffer} payload @param {Buffer} mask */
function unmasked(payload, mask) {
  const words = new DataView(payload.buffer, payload.byteOffset, payload.length);
  const maskWord = mask.readInt32LE(0);
  let i = 0;
  for (; i + 4 <= payload.length; i += 4)
    words.setInt32(i, words.getInt32(i, true) ^ maskWord, true);
  for (; i < payload.length; i++) payload[i] ^= mask[i & 3];
  return payload;
}
