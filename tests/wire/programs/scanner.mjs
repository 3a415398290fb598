// A Bot API v1 bot on `ws` that goes through all entities in every turn. scanner.py plays the same.
import { WebSocketServer } from "ws";

const [port, key] = process.argv.slice(2);
new WebSocketServer({ host: "127.0.0.1", port: Number(port) }).on("connection", (socket) => {
  let game;
  let requests = 0;
  socket.on("message", (data) => {
    const message = JSON.parse(data.toString());
    if (message.type === "hello" && message.key !== key) socket.close();
    if (message.type === "gameStarted") game = message;
    if (message.type !== "turn") return;
    const commands = think(message.snapshot, game.you.slot);
    if (!commands.length) return;
    const requestId = `r${++requests}`;
    socket.send(JSON.stringify({ type: "commands", requestId, gameId: game.gameId, commands }));
  });
});

function think({ entities, players }, slot) {
  const own = entities.filter(({ owner }) => owner === slot);
  const commands = [];
  const castle = own.find(({ type }) => type === "castle");
  const { gold, pop, popCap } = players[slot];
  if (castle && !castle.production.queue.length && gold >= 100 && pop < popCap) {
    commands.push({ kind: "train", building: castle.id, what: "pawn" });
  }
  const idle = own.find(({ type, order }) => type === "pawn" && order.kind === "idle");
  const resource = idle?.id % 2 ? "tree" : "goldmine";
  const wanted = idle ? entities.filter(({ type }) => type === resource) : [];
  if (wanted.length) {
    const distance = ({ pos }) => Math.abs(pos.x - idle.pos.x) + Math.abs(pos.y - idle.pos.y);
    const target = wanted.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    commands.push({ kind: "gather", units: [idle.id], target: target.id });
  }
  return commands;
}
