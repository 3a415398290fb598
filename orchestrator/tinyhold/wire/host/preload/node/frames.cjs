// Sits between a socket and the bot's WebSocket library, and turns the arena's shortened messages
// back into ordinary frames.
"use strict";

const [CONTINUATION, TEXT, SHORTENED, PING, PONG] = [0, 1, 3, 9, 10];
// These two are as in connection.py and websocket.pyx.
const OFFER = Buffer.from("shorten");
const FRAGMENT_BYTES = 1 << 16;
const HEADER_BYTES = 14; // the longest

/** The lengths of the header and the frame that `data` starts with; null if it is not all there. */
function measure(data) {
  if (data.length < 2) return null;
  const short = data[1] & 0x7f;
  const header = (short < 126 ? 2 : short === 126 ? 4 : 10) + (data[1] & 0x80 ? 4 : 0);
  if (data.length < header) return null;
  const size = short < 126 ? short : short === 126 ? data.readUInt16BE(2) : data.readUIntBE(4, 6);
  return data.length < header + size ? null : [header, header + size];
}

/** The mask is zeros, so unmasking a frame in place leaves it as it is. */
function maskedHeader(firstByte, size) {
  const header = Buffer.alloc(size < 126 ? 6 : size < 65536 ? 8 : HEADER_BYTES);
  header[0] = firstByte;
  header[1] = 0x80 | (size < 126 ? size : size < 65536 ? 126 : 127);
  if (header.length === 8) header.writeUInt16BE(size, 2);
  if (header.length === HEADER_BYTES) header.writeUIntBE(size, 4, 6);
  return header;
}

/**
 * The very fragments that `Channel.send` makes, since a bot's library may limit a frame's size.
 * New memory keeps the garbage collector busy, so an unchanged fragment of the message `before` is
 * used again. The first holds `seq` and is always new; a library copies the others to join them.
 */
function fragmentsOf(pieces, before) {
  const fragments = [];
  let [first, size] = [0, 0];
  for (let end = 1; end <= pieces.length; end++) {
    size += pieces[end - 1].length;
    if (size < FRAGMENT_BYTES && end < pieces.length) continue;
    const [parts, old] = [pieces.slice(first, end), before[fragments.length]];
    const isSame = old?.payload.length === size && parts.every((part, i) => part === old.parts[i]);
    fragments.push(isSame ? old : { parts, payload: Buffer.concat(parts) });
    [first, size] = [end, 0];
  }
  return fragments;
}

/** `assemble` takes a shortened message, and gives the buffers that make up the whole one. */
exports.intercept = (socket, assemble) => {
  const push = socket.push.bind(socket);
  let data = Buffer.alloc(0);
  let fragments = []; // of the last shortened message
  let [hasOffered, isWaiting, hasEnded] = [false, false, false];

  function deliver() {
    isWaiting = false;
    for (let isFirst = true; !socket.destroyed; isFirst = false) {
      const [header, end] = measure(data) ?? [];
      if (!end) break;
      const opcode = data[0] & 0x0f;
      if (opcode === SHORTENED && !isFirst) {
        // A whole snapshot takes several reads, so what an earlier message has set off runs first.
        isWaiting = true;
        setImmediate(deliver);
        return;
      }
      if (opcode === PING && !hasOffered) {
        hasOffered = true;
        socket.write(Buffer.from([0x80 | PONG, OFFER.length, ...OFFER]));
      }
      const frame = data.subarray(0, end);
      data = data.subarray(end);
      if (opcode === SHORTENED) {
        fragments = fragmentsOf(assemble(frame.subarray(header)), fragments);
        fragments.forEach(({ payload }, index) => {
          const final = index === fragments.length - 1 ? 0x80 : 0;
          // Apart from its header, a payload fills its own memory, which spares `ws` a copy.
          push(maskedHeader(final | (index ? CONTINUATION : TEXT), payload.length));
          push(payload);
        });
      } else push(frame);
    }
    if (hasEnded) push(null);
  }

  socket.push = (chunk) => {
    if (chunk === null) hasEnded = true;
    else data = data.length ? Buffer.concat([data, chunk]) : chunk;
    if (!isWaiting) deliver();
    return socket.readableLength < socket.readableHighWaterMark;
  };
};
