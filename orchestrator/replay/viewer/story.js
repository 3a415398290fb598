// How the game went: the chance to win, its turning points, and the battles.
import { element, INK, keepSharp, momentButton, sideName, writeLabel } from "dom";
import { lastAtMost, nextOf } from "film";
import { across, seekByPointer } from "graphs";

const MAX_BATTLES = 200;
const BATTLE_TILES = 9; // the radius of the ring around a battle
const KILL_TILES = 2; // and around one that took no time
const LINGER_SECONDS = 1;

/** Side A's chance as one side's. The two add up, and only a certainty is 0% or 100%. */
function percent(chance, side) {
  const rounded = Math.round(100 * chance);
  const own = side ? 100 - rounded : rounded;
  if (own % 100 || Number.isInteger(chance)) return `${own}%`;
  return own ? ">99%" : "<1%";
}

const pieces = (counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);

export class Story {
  #rows = [];
  #tick = 0;

  /** `visit(tick, tile)` goes to a moment, and to a place if it is given one. */
  constructor(film, section, visit) {
    Object.assign(this, film.story, { film, visit });
    this.canvas = section.querySelector("canvas");
    this.readouts = section.querySelectorAll("figcaption b");
    keepSharp(this.canvas, () => this.show(this.#tick));
    seekByPointer(film, this.canvas, visit);

    const points = this.turning_points.map((point) => {
      const side = point.against;
      const [before, after] = [point.before, point.after].map((a) => percent(a, side));
      const text = ` falls from ${before} to ${after}: ${point.told}.`;
      return this.#row(point, point.battle?.tile, side, text);
    });
    section.querySelector("#turning-points").append(...points);
    const battles = this.battles.slice(0, MAX_BATTLES).map((battle) => {
      const side = Number(battle.cost[1] > battle.cost[0]);
      const [lost, killed] = [side, 1 - side].map((team) => pieces(battle.losses[team]));
      const trade = battle.end > battle.tick ? ` It lost ${lost} and the enemy ${killed}.` : "";
      return this.#row(battle, battle.tile, side, `: ${battle.told[side]}.${trade}`);
    });
    section.querySelector("#battles").append(...battles);
    const unlisted = this.battles.length - battles.length;
    if (unlisted) section.querySelector("details").append(element("p", `And ${unlisted} more.`));
  }

  skip(from, direction) {
    const point = nextOf(this.turning_points, from, direction);
    if (point) this.visit(point.tick, point.battle?.tile);
  }

  show(tick) {
    this.#tick = tick;
    const chance = this.chance[Math.max(lastAtMost(this.ticks, tick), 0)];
    this.readouts.forEach((readout, side) => {
      readout.textContent = percent(chance, side);
    });
    for (const { span, node } of this.#rows) node.classList.toggle("now", this.#isOn(span, tick));
    this.#drawCurve(tick);
  }

  /** Draws a ring around each battle that is going on, and says who made each kill. */
  markBattles(camera, tick) {
    const context = camera.canvas.getContext("2d");
    context.save();
    context.setLineDash([6 * devicePixelRatio, 5 * devicePixelRatio]);
    context.lineWidth = 1.5 * devicePixelRatio;
    context.strokeStyle = "#c81e4a";
    for (const battle of this.battles.filter((battle) => this.#isOn(battle, tick))) {
      const radius = battle.end > battle.tick ? BATTLE_TILES : KILL_TILES;
      const centre = camera.toScreen(battle.tile[0] + 0.5, battle.tile[1] + 0.5);
      context.beginPath();
      context.arc(...centre, radius * camera.zoom, 0, 2 * Math.PI);
      context.stroke();
      if (battle.end === battle.tick)
        this.#nameKiller(context, battle, centre, radius * camera.zoom);
    }
    context.restore();
  }

  #nameKiller(context, { forces, told }, [x, y], radius) {
    const side = Number(!pieces(forces[0]));
    const away = (radius + 10 * devicePixelRatio) * (y < context.canvas.height / 2 ? 1 : -1);
    const text = `${this.film.sides[side]}: ${told[side]}`;
    writeLabel(context, text, this.film.colours[side], [x, y + away]);
  }

  #isOn(span, tick) {
    return span.tick <= tick && tick <= span.end + LINGER_SECONDS / this.film.tick_seconds;
  }

  #row(span, tile, side, text) {
    const words = [sideName(this.film, side), text];
    const node = momentButton(this.film.clock(span.tick), words, () => this.visit(span.tick, tile));
    this.#rows.push({ span, node });
    return element("li", node);
  }

  #drawCurve(now) {
    const { film, canvas } = this;
    const { width, height } = canvas;
    const context = canvas.getContext("2d");
    const [x, y] = [(tick) => across(film, tick, width), (chance) => (1 - chance) * height];
    const curve = new Path2D();
    for (const [i, tick] of this.ticks.entries()) curve.lineTo(x(tick), y(this.chance[i]));
    context.clearRect(0, 0, width, height);
    for (const side of [0, 1]) {
      const area = new Path2D(curve);
      area.lineTo(width, y(side));
      area.lineTo(0, y(side));
      context.fillStyle = `${film.colours[side]}4d`;
      context.fill(area);
    }
    context.fillStyle = `${INK}22`;
    for (const { tick, end } of this.battles) {
      context.fillRect(x(tick), 0, Math.max(x(end) - x(tick), devicePixelRatio), height);
    }
    context.fillRect(0, height / 2, width, devicePixelRatio);
    context.strokeStyle = INK;
    context.lineWidth = 1.3 * devicePixelRatio;
    context.stroke(curve);
    context.fillStyle = "white";
    for (const { tick, before } of this.turning_points) {
      context.beginPath();
      context.arc(x(tick), y(before), 3.5 * devicePixelRatio, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    }
    context.fillStyle = INK;
    context.fillRect(across(film, now, width - devicePixelRatio), 0, devicePixelRatio, height);
  }
}
