// A bot whose moves follow from a hash of all that it sees: witness.mjs PORT KEY HABIT.
// Most habits begin only after the trial's opening.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { WebSocketServer } from "ws";

const [port, key, habit] = process.argv.slice(2);
const LATE = 45;
const WORKER = `const { parentPort: port } = require("node:worker_threads");
port.on("message", (text) => port.postMessage(JSON.parse(text)));`;
const worker = habit === "worker" && new Worker(WORKER, { eval: true });
const variables = () =>
  Object.entries(process.env).filter(([name]) => /^(NODE_OPTIONS|PYTHONPATH|ARENA_)/.test(name));
const variablesAtStart = variables().sort();
const isPreloaded = `${Object.keys(createRequire(import.meta.url).cache)}`.includes("preload.cjs");
if (habit === "refuses" && isPreloaded) process.exit(1);
let hasRevived = false;
if (habit === "revives") {
  const original = JSON.parse;
  JSON.parse = (text) => original(text, (name, value) => (hasRevived && name === "x" ? 1 : value));
}
let [game, seen, kept] = [];
let requests = 0;
const see = (thing) => seen.update(Buffer.isBuffer(thing) ? thing : `${JSON.stringify(thing)}`);

async function parse(data) {
  if (habit === "evaluates") return new Function(`return ${data}`)();
  if (!worker) return JSON.parse(data);
  worker.postMessage(data.toString());
  return (await once(worker, "message"))[0];
}

const habits = {
  sorts: ({ entities }) => entities.sort((a, b) => b.pos.x - a.pos.x).splice(7, 50),
  annotates({ entities }) {
    for (const entity of entities) {
      entity.visits = (entity.visits ?? 0) + 1;
      entity.pos.x += 1;
      if (entity.id % 2) delete entity.size;
      else Object.freeze(entity.tile);
    }
  },
  keeps(snapshot, data) {
    const [first] = snapshot.entities;
    see(kept.map(([old]) => old.entities[0].pos === first.pos));
    kept.push([snapshot, data]);
    const [old, oldData] = kept[kept.length >> 1];
    old.entities[0].pos.y++;
    see([old, JSON.parse(oldData), JSON.parse(oldData.toString())]);
  },
  reads(_, data) {
    const text = data.toString();
    see(data);
    see([text, data.toString("hex", 0, 900), data.toString("utf8", 5), text.indexOf('"unit"')]);
    const [once, twice] = [text, text].map((each) => JSON.parse(each).snapshot.entities[0]);
    see(once === twice);
    see(JSON.parse(text, (name, value) => (name === "amount" ? -value : value)));
    see(JSON.parse(text.replace('"tree"', '"bush"')));
    data.write("bush", data.indexOf("tree"));
    see(JSON.parse(data));
  },
  revives() {
    hasRevived = true;
  },
  measures({ turn }, _, { _receiver: receiver }) {
    if (turn !== LATE) return;
    const { haveLength } = receiver;
    receiver.haveLength = (done) => {
      if (receiver._payloadLength > 9999) see([receiver._fin, receiver._payloadLength]);
      return haveLength.call(receiver, done);
    };
  },
  reconnects: ({ turn }, _, socket) => turn % 40 === 10 && socket.close(),
  skips({ turn }, _, socket) {
    if (turn === LATE) socket.send('{"type":"config","snapshotEveryTurns":7}');
  },
  switches({ turn }, _, socket) {
    if (turn === LATE) socket.send('{"type":"config","deltas":true}');
  },
  spawns({ turn }) {
    see([variablesAtStart, variables().sort(), globalThis.greeting]);
    if (turn !== LATE) return;
    const program = "[process.env.NODE_OPTIONS, globalThis.greeting, JSON.parse('[1]')].join()";
    const child = execFileSync(process.execPath, ["-p", program]);
    console.log(`${globalThis.greeting} and ${child}`);
    see(child);
  },
};

new WebSocketServer({ host: "127.0.0.1", port: Number(port) }).on("connection", (socket) => {
  async function answer(data) {
    const message = await parse(data);
    if (message.type === "hello" && message.key !== key) socket.close();
    if (message.type === "gameStarted") [game, seen, kept] = [message, createHash("sha1"), []];
    if (message.type !== "turn") return;
    see([{ ...message, seq: 0, gameId: 0 }, habit === "peeks" && isPreloaded]);
    const { snapshot = message.delta } = message;
    const [pawn] = game.snapshot.entities.filter(
      ({ type, owner }) => type === "pawn" && owner === game.you.slot,
    );
    const [dx, dy] = seen.copy().digest();
    const commands = [
      { kind: "move", units: [pawn.id], to: { x: pawn.pos.x + 4 * dx, y: pawn.pos.y + 4 * dy } },
    ];
    const requestId = `r${++requests}`;
    socket.send(JSON.stringify({ type: "commands", requestId, gameId: game.gameId, commands }));
    if (message.turn >= LATE) habits[habit]?.(snapshot, data, socket);
  }
  let queue = Promise.resolve();
  socket.on("message", (data) => {
    queue = queue.then(() => answer(data));
  });
});
