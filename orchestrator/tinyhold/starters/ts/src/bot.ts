// A TinyHold bot to start from: it gathers, builds farms and barracks, and attacks with warriors.
// `orchestrate serve` lets it play the real game.
import type { Game } from "./api.mjs";
import { serve } from "./api.mjs";
import type { Building, Command, Entity, Goods, Size, Tile, Unit, UnitType } from "./protocol.js";

const WORKERS = 12; // pawns to keep
const WAVE = 8; // soldiers to gather before an attack
const SITE_RADIUS = 14;
const BUILD_TICKS = 16; // longer than a command takes online, so that none is given twice

interface Own {
  pawns: Unit[];
  warriors: Unit[];
  castles: Building[];
  barracks: Building[];
}
type Actors = (Unit | Building)[];
type Test = (entity: Entity) => boolean;

// Count time in `game.tick`, not by the clock: the arena runs as fast as the bot thinks.
function makeBot(game: Game) {
  return (): Command[] => {
    const own = byType(game.own());
    const purse = { gold: game.me.gold, wood: game.me.wood };
    const builds = game.tick % BUILD_TICKS === 0 ? build(game, own, purse) : [];
    return [...gather(game, own), ...builds, ...train(game, own, purse), ...attack(game, own)];
  };
}

function gather(game: Game, { pawns }: Own): Command[] {
  const idle = pawns.find(({ order }) => order.kind === "idle");
  if (!idle) return [];
  const cutters = pawns.filter(({ order }) => order.kind === "gather" && order.resource === "tree");
  const wanted = cutters.length * 3 < pawns.length - 1 ? "tree" : "goldmine";
  const target = nearest(game.resources.values(), idle, ({ type }) => type === wanted);
  return target ? [{ kind: "gather", units: [idle.id], target: target.id }] : [];
}

function build(game: Game, { pawns, castles, barracks }: Own, purse: Goods): Command[] {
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

function train(game: Game, { pawns, castles, barracks }: Own, purse: Goods): Command[] {
  const trainIn = (buildings: Building[], what: UnitType): Command[] =>
    buildings
      .filter(({ built, production }) => built && !production?.queue.length)
      .filter(() => game.me.pop < game.me.popCap && pay(purse, game.rules.units[what].cost))
      .map(({ id }) => ({ kind: "train", building: id, what }));
  const workers = pawns.length < WORKERS ? trainIn(castles, "pawn") : [];
  return [...workers, ...trainIn(barracks, "warrior")];
}

function attack(game: Game, { warriors }: Own): Command[] {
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

function byType(actors: Actors): Own {
  const units = actors.filter((actor) => actor.kind === "unit");
  const buildings = actors.filter((actor) => actor.kind === "building");
  return {
    pawns: units.filter(({ type }) => type === "pawn"),
    warriors: units.filter(({ type }) => type === "warrior"),
    castles: buildings.filter(({ type }) => type === "castle"),
    barracks: buildings.filter(({ type }) => type === "barracks"),
  };
}

function pay(purse: Goods, cost: Goods) {
  if (purse.gold < cost.gold || purse.wood < cost.wood) return false;
  purse.gold -= cost.gold;
  purse.wood -= cost.wood;
  return true;
}

function nearest(entities: Iterable<Entity>, { pos }: Entity, isWanted: Test) {
  let found: Entity | undefined;
  let least = Infinity;
  for (const entity of entities) {
    const distance = (entity.pos.x - pos.x) ** 2 + (entity.pos.y - pos.y) ** 2;
    if (distance < least && isWanted(entity)) [found, least] = [entity, distance];
  }
  return found;
}

/** The nearest footprint with free ground all round it, clear of mines and units. */
function findSite(game: Game, size: Size, centre: Tile): Tile | null {
  const { width, height } = game.map;
  const { buildingClearance, mineClearance } = game.rules.placement;
  const margin = Math.max(buildingClearance, 1);
  const mines = [...game.resources.values()].filter(({ type }) => type === "goldmine");
  const units = [...game.actors.values()].filter(({ kind }) => kind === "unit");
  const touches = ({ tx, ty }: Tile, gap: number, { tx: left, ty: top }: Tile, { w, h }: Size) =>
    tx - gap < left + w &&
    left < tx + size.w + gap &&
    ty - gap < top + h &&
    top < ty + size.h + gap;

  function suits(at: Tile) {
    for (let y = at.ty - margin; y < at.ty + size.h + margin; y++) {
      for (let x = at.tx - margin; x < at.tx + size.w + margin; x++) {
        if (x < 0 || y < 0 || x >= width || y >= height) return false;
        if (!game.buildable[y * width + x]) return false;
      }
    }
    return (
      !mines.some((mine) => touches(at, mineClearance, mine.origin, mine.size)) &&
      !units.some((unit) => touches(at, 0, unit.tile, { w: 1, h: 1 }))
    );
  }

  for (let ring = 1; ring <= SITE_RADIUS; ring++) {
    for (let dy = -ring; dy <= ring; dy++) {
      for (let dx = -ring; dx <= ring; dx += Math.abs(dy) === ring ? 1 : 2 * ring) {
        const at = { tx: centre.tx + dx, ty: centre.ty + dy };
        if (suits(at)) return at;
      }
    }
  }
  return null;
}

serve(makeBot, process.argv[2], process.argv[3]);
