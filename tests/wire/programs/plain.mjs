// A bot that knows only Bot API v1, on the `ws` package. plain.py plays exactly the same.
import { WebSocketServer } from "ws";

const [port, key] = process.argv.slice(2);
new WebSocketServer({ host: "localhost", port: Number(port) }).on("connection", (socket) => {
  let game, site, builder;
  let requests = 0;
  const send = (type, fields) =>
    socket.send(
      JSON.stringify({ type, requestId: `r${++requests}`, gameId: game.gameId, ...fields }),
    );

  socket.on("message", (data) => {
    const message = JSON.parse(data);
    if (message.type === "hello" && message.key !== key) socket.close();
    if (message.type === "gameStarted") game = message;
    if (message.type === "queryBuildResult" && message.ok) {
      send("commands", { commands: [{ kind: "build", units: [builder], what: "farm", at: site }] });
    }
    if (message.type !== "turn") return;
    const own = message.snapshot.entities.filter(({ owner }) => owner === game.you.slot);
    const [castle, pawns] = [own[0], own.filter(({ type }) => type === "pawn")];
    const { turn } = message;
    const to = { x: castle.pos.x + 100 * (turn % 9), y: castle.pos.y + 600 };
    send("commands", { commands: [{ kind: "move", units: [pawns[1].id], to }] });
    if (turn % 10 === 0) {
      builder = pawns[0].id;
      site = { tx: castle.tile.tx - 4 + ((turn / 10) % 8), ty: castle.tile.ty - 4 };
      send("queryBuild", { what: "farm", at: site });
    }
  });
});
