// TinyHold's Bot API v1. Uses the arena's extensions when `hello` offers them.
import { randomBytes } from "node:crypto";
import { listen } from "./websocket.mjs";

/** @import * as Api from "./protocol.js" */
/** @import { Socket } from "./websocket.mjs" */
/** @typedef {Api.Unit | Api.Building} Actor */
/** @typedef {(game: Game) => () => Api.Command[]} MakeBot */

const ORIGINS = /^(https:\/\/tinyhold\.cz|http:\/\/localhost(:\d+)?)$/;
const MAX_COMMANDS = 100;

/** What a bot knows of one game. */
export class Game {
  /** @type {Map<number, Actor>} Units and buildings, by id. */
  actors = new Map();
  /** @type {Map<number, Api.Resource>} */
  resources = new Map();
  /** @type {Api.Player[]} */
  players = [];
  /** @type {Api.Shape[]} */
  shapes = [];
  /** @type {Api.Log["values"]} */
  logged = {};
  tick = 0;
  passable = new Uint8Array();
  buildable = new Uint8Array();

  /** @param {Api.RulesCatalog} rules @param {Api.GameStarted} started */
  constructor(rules, started) {
    this.id = started.gameId;
    this.rules = rules;
    this.seed = started.seed;
    this.you = started.you;
    this.map = started.map;
    this.setGrid(started.map);
    this.update(started.snapshot);
  }

  get me() {
    return /** @type {Api.Player} */ (this.players.find(({ slot }) => slot === this.you.slot));
  }

  /** @param {Api.MapInfo | Api.NavigationGrid} grid */
  setGrid(grid) {
    this.passable = Buffer.from(grid.passable, "base64");
    this.buildable = Buffer.from(grid.buildable, "base64");
  }

  /** @param {Api.Snapshot | Api.Delta} state */
  update(state) {
    for (const known of [this.actors, this.resources]) {
      if ("removed" in state) for (const id of state.removed) known.delete(id);
      else known.clear();
    }
    for (const entity of state.entities) {
      if (entity.kind === "resource") this.resources.set(entity.id, entity);
      else this.actors.set(entity.id, entity);
    }
    const steps = ("steps" in state && state.steps) || [];
    for (let i = 0; i < steps.length; i += 5) {
      const actor = /** @type {Actor} */ (this.actors.get(steps[i]));
      const after =
        actor.kind === "unit" ? unitAfter(actor, steps, i) : buildingAfter(actor, steps, i);
      this.actors.set(actor.id, after);
    }
    this.tick = state.tick;
    this.players = state.players;
  }

  /** In the order of their ids, as in a snapshot. */
  own() {
    return this.#actors((actor) => actor.owner === this.you.slot);
  }

  enemies() {
    const slots = this.players.filter(({ team }) => team !== this.you.team).map(({ slot }) => slot);
    return this.#actors((actor) => slots.includes(actor.owner));
  }

  /**
   * Shows shapes on the arena's replay until the next turn. The real game gets none of them.
   * @param {Api.Shape[]} shapes
   */
  draw(...shapes) {
    this.shapes.push(...shapes);
  }

  /**
   * Stores numbers and texts with the game in the arena, whose replay graphs them.
   * @param {Api.Log["values"]} values
   */
  log(values) {
    Object.assign(this.logged, values);
  }

  /** @param {(actor: Actor) => boolean} isWanted */
  #actors(isWanted) {
    return [...this.actors.values()].filter(isWanted).sort((a, b) => a.id - b.id);
  }
}

// These copy an actor with the numbers of the step at `i`, and keep the order of its fields. Naming
// the fields is far faster than `...actor`.

/** @param {Api.Unit} unit @param {number[]} steps @param {number} i */
function unitAfter(unit, steps, i) {
  const { id, uid, kind, type, owner, maxHp, order } = unit;
  const pos = { x: steps[i + 2], y: steps[i + 3] };
  const tile = { tx: pos.x >> 8, ty: pos.y >> 8 };
  /** @type {Api.Unit} */
  const copy = { id, uid, kind, type, owner, pos, tile, hp: steps[i + 1], maxHp, order };
  if (unit.carrying) copy.carrying = unit.carrying;
  if (unit.hidden) copy.hidden = true;
  copy.cooldown = steps[i + 4];
  if (unit.mana !== undefined) copy.mana = unit.mana;
  if (unit.movement) copy.movement = unit.movement;
  return copy;
}

/** @param {Api.Building} building @param {number[]} steps @param {number} i */
function buildingAfter(building, steps, i) {
  const { id, uid, kind, type, owner, pos, tile, maxHp, origin, size, built } = building;
  const [hp, buildProgress] = [steps[i + 1], steps[i + 2]];
  /** @type {Api.Building} */
  const copy = {
    id,
    uid,
    kind,
    type,
    owner,
    pos,
    tile,
    hp,
    maxHp,
    origin,
    size,
    built,
    buildProgress,
  };
  if (building.production) copy.production = { ...building.production, progress: steps[i + 3] };
  return copy;
}

/**
 * `makeBot(game)` is called for each game; its result gives the commands of each turn.
 * @param {MakeBot} makeBot
 */
export function serve(makeBot, port = "7777", key = randomBytes(16).toString("hex")) {
  const server = listen(
    Number(port),
    (origin) => ORIGINS.test(origin),
    (socket) => converse(socket, key, makeBot),
  );
  server.on("listening", () => {
    console.log(`https://tinyhold.cz/hrat/?bot=ws://127.0.0.1:${port}&botklic=${key}`);
  });
}

/** @param {Socket} socket @param {string} key @param {MakeBot} makeBot */
function converse(socket, key, makeBot) {
  /** @param {Api.BotMessage[]} messages */
  const send = (...messages) => socket.send(...messages.map((one) => JSON.stringify(one)));
  const session = randomBytes(4).toString("hex");
  /** @type {Api.RulesCatalog | undefined} */
  let rules;
  /** @type {Api.Extension[]} */
  let extensions = [];
  /** @type {{ game: Game, think: () => Api.Command[] } | undefined} */
  let playing;
  let requests = 0;
  let isDue = false;

  // Put off until all that has arrived is read, so that a slow bot acts on the newest state only.
  function actSoon() {
    if (!isDue) setImmediate(act);
    isDue = true;
  }

  function act() {
    isDue = false;
    if (!playing) return;
    const { game, think } = playing;
    const commands = think().slice(0, MAX_COMMANDS);
    /** @type {Api.BotMessage[]} */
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

  /** @param {string} text */
  function greet(text) {
    /** @type {Api.GameMessage | null} */
    let hello;
    try {
      hello = JSON.parse(text);
    } catch {
      return socket.close();
    }
    if (hello?.type !== "hello" || hello.key !== key) return socket.close();
    rules = hello.rules;
    extensions = hello.extensions ?? [];
    const [turnDone, deltas] = [extensions.includes("turnDone"), extensions.includes("deltas")];
    if (turnDone || deltas) send({ type: "config", turnDone, deltas, steps: true });
  }

  /** @param {string} text */
  return (text) => {
    if (!rules) return greet(text);
    /** @type {Api.GameMessage} */
    const message = JSON.parse(text);
    if (message.type === "gameStarted") {
      const game = new Game(rules, message);
      playing = { game, think: makeBot(game) };
      actSoon();
    } else if (message.type === "turn") {
      const state = message.snapshot ?? message.delta;
      if (state) playing?.game.update(state);
      actSoon();
    } else if (message.type === "navigationGrid") {
      playing?.game.setGrid(message);
    } else if (message.type === "gameEnded") {
      playing = undefined;
    } else if (message.type === "commandResult") {
      for (const error of message.errors) console.warn(`${error.code}: ${error.message}`);
    } else if (message.type === "warning" || message.type === "error") {
      console.warn(`${message.code}: ${message.message}`);
    }
  };
}
