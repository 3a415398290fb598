// A TinyHold bot to start from: it gathers, builds farms and barracks, and attacks with warriors.
// `node bot.mjs` prints the link that lets it play the real game.
import { serve } from "./api.mjs";

const WORKERS = 12; // pawns to keep
const WAVE = 8; // soldiers to gather before an attack
const SITE_RADIUS = 14;
const BUILD_TICKS = 16; // longer than a command takes online, so that none is given twice

// Count time in `game.tick`, not by the clock: the arena runs as fast as the bot thinks.
/** @param {import("./api.mjs").Game} game */
function makeBot(game) {
  return () => {
    const own = byType(game.own());
    const purse = { gold: game.me.gold, wood: game.me.wood };
    const builds = game.tick % BUILD_TICKS === 0 ? build(game, own, purse) : [];
    return [...gather(game, own), ...builds, ...train(game, own, purse), ...attack(game, own)];
  };
}

function gather(game, { pawn: pawns = [] }) {
  const idle = pawns.find(({ order }) => order.kind === "idle");
  if (!idle) return [];
  const cutters = pawns.filter(({ order }) => order.resource === "tree").length;
  const wanted = cutters * 3 < pawns.length - 1 ? "tree" : "goldmine";
  const target = nearest(game.resources.values(), idle, ({ type }) => type === wanted);
  return target ? [{ kind: "gather", units: [idle.id], target: target.id }] : [];
}

function build(game, { pawn: pawns = [], castle: castles = [], barracks = [] }, purse) {
  const { pop, popCap } = game.me;
  const needsFarm = pop + 2 > popCap && popCap < game.rules.start.popCapMax;
  const what = needsFarm ? "farm" : barracks.length < 2 ? "barracks" : null;
  const builder = pawns.find(({ hidden }) => !hidden);
  if (!what || !builder || !castles.length) return [];
  if (pawns.some(({ order }) => order.kind === "build")) return [];
  const { cost, size } = game.rules.buildings[what];
  const at = pay(purse, cost) && findSite(game, size, castles[0].tile);
  return at ? [{ kind: "build", units: [builder.id], what, at }] : [];
}

function train(game, { pawn: pawns = [], castle: castles = [], barracks = [] }, purse) {
  const wishes = barracks.map((building) => [building, "warrior"]);
  if (pawns.length < WORKERS) wishes.unshift(...castles.map((castle) => [castle, "pawn"]));
  return wishes
    .filter(([{ built, production }]) => built && !production?.queue.length)
    .filter(([, what]) => game.me.pop < game.me.popCap && pay(purse, game.rules.units[what].cost))
    .map(([building, what]) => ({ kind: "train", building: building.id, what }));
}

function attack(game, { warrior: warriors = [] }) {
  const idle = warriors.filter(({ order }) => order.kind === "idle");
  if (idle.length < WAVE) return [];
  const target = nearest(game.enemies(), idle[0], ({ kind }) => kind === "building");
  if (!target) return [];
  game.log({ wave: idle.length });
  game.draw(
    { kind: "mark", text: `${idle.length} warriors attack a ${target.type}` },
    { kind: "line", from: idle[0].pos, to: target.pos, colour: "red" },
    { kind: "circle", at: target.pos, radius: 3 * 256, colour: "red" },
    { kind: "label", at: target.pos, text: "target" },
  );
  return [{ kind: "attack-move", units: idle.map(({ id }) => id), to: target.tile, sweep: true }];
}

function byType(entities) {
  const groups = {};
  for (const entity of entities) {
    groups[entity.type] ??= [];
    groups[entity.type].push(entity);
  }
  return groups;
}

function pay(purse, cost) {
  if (purse.gold < cost.gold || purse.wood < cost.wood) return false;
  purse.gold -= cost.gold;
  purse.wood -= cost.wood;
  return true;
}

function nearest(entities, { pos }, isWanted) {
  let [found, least] = [undefined, Infinity];
  for (const entity of entities) {
    const distance = (entity.pos.x - pos.x) ** 2 + (entity.pos.y - pos.y) ** 2;
    if (distance < least && isWanted(entity)) [found, least] = [entity, distance];
  }
  return found;
}

/** The nearest footprint with free ground all round it, clear of mines and units. */
function findSite(game, size, centre) {
  const { width, height } = game.map;
  const { buildingClearance, mineClearance } = game.rules.placement;
  const margin = Math.max(buildingClearance, 1);
  const mines = [...game.resources.values()].filter(({ type }) => type === "goldmine");
  const units = [...game.actors.values()].filter(({ kind }) => kind === "unit");
  const touches = (tx, ty, gap, { tx: left, ty: top }, { w, h }) =>
    tx - gap < left + w &&
    left < tx + size.w + gap &&
    ty - gap < top + h &&
    top < ty + size.h + gap;

  function suits(tx, ty) {
    for (let y = ty - margin; y < ty + size.h + margin; y++) {
      for (let x = tx - margin; x < tx + size.w + margin; x++) {
        if (x < 0 || y < 0 || x >= width || y >= height) return false;
        if (!game.buildable[y * width + x]) return false;
      }
    }
    return (
      !mines.some((mine) => touches(tx, ty, mineClearance, mine.origin, mine.size)) &&
      !units.some((unit) => touches(tx, ty, 0, unit.tile, { w: 1, h: 1 }))
    );
  }

  for (let ring = 1; ring <= SITE_RADIUS; ring++) {
    for (let dy = -ring; dy <= ring; dy++) {
      for (let dx = -ring; dx <= ring; dx += Math.abs(dy) === ring ? 1 : 2 * ring) {
        if (suits(centre.tx + dx, centre.ty + dy))
          return { tx: centre.tx + dx, ty: centre.ty + dy };
      }
    }
  }
  return null;
}

serve(makeBot, process.argv[2], process.argv[3]);
