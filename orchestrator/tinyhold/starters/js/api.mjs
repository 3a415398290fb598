// TinyHold's Bot API v1. Uses the arena's extensions when `hello` offers them.
import { randomBytes } from "node:crypto";
import { listen } from "./websocket.mjs";

const ORIGINS = /^(https:\/\/tinyhold\.cz|http:\/\/localhost(:\d+)?)$/;
const MAX_COMMANDS = 100;

/** What a bot knows of one game. `actors` are units and buildings; both maps go by id. */
class Game {
  actors = new Map();
  resources = new Map();
  shapes = [];
  logged = {};

  constructor(rules, started) {
    this.id = started.gameId;
    this.rules = rules;
    this.seed = started.seed;
    this.you = started.you;
    this.map = started.map;
    this.setGrid(started.map);
    this.update(started);
  }

  setGrid(grid) {
    this.passable = Buffer.from(grid.passable, "base64");
    this.buildable = Buffer.from(grid.buildable, "base64");
  }

  update({ snapshot, delta }) {
    const { tick, players, entities } = snapshot ?? delta;
    for (const known of [this.actors, this.resources]) {
      if (snapshot) known.clear();
      else for (const id of delta.removed) known.delete(id);
    }
    for (const entity of entities) {
      (entity.kind === "resource" ? this.resources : this.actors).set(entity.id, entity);
    }
    const steps = delta?.steps ?? [];
    for (let i = 0; i < steps.length; i += 5) {
      const actor = this.actors.get(steps[i]);
      const after = actor.kind === "unit" ? unitAfter : buildingAfter;
      this.actors.set(
        actor.id,
        after(actor, steps[i + 1], steps[i + 2], steps[i + 3], steps[i + 4]),
      );
    }
    this.tick = tick;
    this.players = players;
    this.me = players.find((player) => player.slot === this.you.slot);
  }

  /** In the order of their ids, as in a snapshot. */
  own() {
    return this.#actors((actor) => actor.owner === this.you.slot);
  }

  enemies() {
    const slots = this.players.filter(({ team }) => team !== this.you.team).map(({ slot }) => slot);
    return this.#actors((actor) => slots.includes(actor.owner));
  }

  /** Shows shapes on the arena's replay until the next turn. The real game gets none of them. */
  draw(...shapes) {
    this.shapes.push(...shapes);
  }

  /** Stores numbers and texts with the game in the arena, whose replay graphs them. */
  log(values) {
    Object.assign(this.logged, values);
  }

  #actors(isWanted) {
    return [...this.actors.values()].filter(isWanted).sort((a, b) => a.id - b.id);
  }
}

// These copy an actor with the numbers of a step, and keep the order of its fields. Naming the
// fields is far faster than `...actor`.
function unitAfter(unit, hp, x, y, cooldown) {
  const { id, uid, kind, type, owner, maxHp, order } = unit;
  const pos = { x, y };
  const tile = { tx: x >> 8, ty: y >> 8 };
  const copy = { id, uid, kind, type, owner, pos, tile, hp, maxHp, order };
  if (unit.carrying) copy.carrying = unit.carrying;
  if (unit.hidden) copy.hidden = true;
  copy.cooldown = cooldown;
  if (unit.mana !== undefined) copy.mana = unit.mana;
  if (unit.movement) copy.movement = unit.movement;
  return copy;
}

function buildingAfter(building, hp, buildProgress, progress) {
  const { id, uid, kind, type, owner, pos, tile, maxHp, origin, size, built } = building;
  const copy = { id, uid, kind, type, owner, pos, tile, hp, maxHp, origin, size, built };
  copy.buildProgress = buildProgress;
  if (building.production) copy.production = { ...building.production, progress };
  return copy;
}

/** `makeBot(game)` is called for each game; its result gives the commands of each turn. */
export function serve(makeBot, port = 7777, key = randomBytes(16).toString("hex")) {
  const server = listen(
    Number(port),
    (origin) => ORIGINS.test(origin),
    (socket) => converse(socket, key, makeBot),
  );
  server.on("listening", () => {
    console.log(`https://tinyhold.cz/hrat/?bot=ws://127.0.0.1:${port}&botklic=${key}`);
  });
}

function converse(socket, key, makeBot) {
  const send = (...messages) => socket.send(...messages.map((one) => JSON.stringify(one)));
  const session = randomBytes(4).toString("hex");
  let rules, game, think, extensions;
  let requests = 0;
  let isDue = false;

  // Put off until all that has arrived is read, so that a slow bot acts on the newest state only.
  function actSoon() {
    if (!isDue) setImmediate(act);
    isDue = true;
  }

  function act() {
    isDue = false;
    if (!game) return;
    const commands = think().slice(0, MAX_COMMANDS);
    const replies = [];
    if (commands.length) {
      const requestId = `${session}-${++requests}`;
      replies.push({ type: "commands", requestId, gameId: game.id, commands });
    }
    const { shapes, logged: values } = game;
    [game.shapes, game.logged] = [[], {}];
    if (shapes.length && extensions.includes("draw")) replies.push({ type: "draw", shapes });
    if (Object.keys(values).length && extensions.includes("log")) {
      replies.push({ type: "log", values });
    }
    if (extensions.includes("turnDone")) replies.push({ type: "turnDone", tick: game.tick });
    if (replies.length) send(...replies);
  }

  function greet(text) {
    let hello;
    try {
      hello = JSON.parse(text);
    } catch {
      return socket.close();
    }
    if (hello?.type !== "hello" || hello.key !== key) return socket.close();
    rules = hello.rules;
    extensions = hello.extensions ?? [];
    const switches = ["turnDone", "deltas"].filter((name) => extensions.includes(name));
    if (switches.length) {
      const wishes = Object.fromEntries(switches.map((name) => [name, true]));
      send({ type: "config", ...wishes, steps: true });
    }
  }

  return (text) => {
    if (!rules) return greet(text);
    const message = JSON.parse(text);
    if (message.type === "gameStarted") {
      game = new Game(rules, message);
      think = makeBot(game);
      actSoon();
    } else if (message.type === "turn" && game) {
      game.update(message);
      actSoon();
    } else if (message.type === "navigationGrid") {
      game?.setGrid(message);
    } else if (message.type === "gameEnded") {
      game = undefined;
    } else if (message.type === "commandResult") {
      for (const error of message.errors) console.warn(`${error.code}: ${error.message}`);
    } else if (message.type === "warning" || message.type === "error") {
      console.warn(`${message.code}: ${message.message}`);
    }
  };
}
