// How the game went: what decided it, the lead, its turning points, and the battles.
import { element, GREY, momentButton, setText, sideName, writeLabel } from "dom";
import { lastAtMost, nextOf } from "film";
import { across, addReadout, timePlot } from "graphs";

const MAX_BATTLES = 200;
const BATTLE_TILES = 9; // the radius of the ring around a battle
const KILL_TILES = 2; // and around a single kill
const LINGER_SECONDS = 1;

const pieces = (counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);

export class Story {
  #rows = [];

  /** `visit(tick, tile)` goes to a moment, and to a place if it is given one. */
  constructor(film, section, visit) {
    Object.assign(this, film.story, { film, visit });
    const caption = section.querySelector("figcaption");
    this.readouts = [0, 1].map((side) => addReadout(film, caption, side));
    caption.after(timePlot(film, 6, (canvas) => this.#drawCurve(canvas), visit));

    // After the accounts comes the deciding battle, which the turning points have too.
    const told = [
      this.sentences.slice(0, this.reckoning && this.deciding ? -1 : undefined).join(" "),
    ];
    if (this.loser !== null) told.unshift(sideName(film, this.loser), ": ");
    const opening = momentButton(film.clock(this.tick), told, () => visit(this.tick, this.tile));
    section.querySelector("#deciding").append(element("li", opening));
    const points = this.turning_points.map((battle) => this.#row(battle));
    section.querySelector("#turning-points").append(...points);
    const battles = this.battles.slice(0, MAX_BATTLES).map((battle) => this.#row(battle));
    section.querySelector("#battles").append(...battles);
    const unlisted = this.battles.length - battles.length;
    if (unlisted) section.querySelector("details").append(element("p", `And ${unlisted} more.`));
  }

  skip(from, direction) {
    const point = nextOf(this.turning_points, from, direction);
    if (!point) return;
    this.visit(point.tick, point.tile);
    this.#rows.find(({ span }) => span === point).node.scrollIntoView({ block: "nearest" });
  }

  /** The tile of the battle that begins at this tick, or of the deciding moment, if there is one. */
  placeAt(tick) {
    return [this, ...this.battles].find((moment) => moment.tick === tick)?.tile;
  }

  show(tick) {
    const lead = this.lead[Math.max(lastAtMost(this.ticks, tick), 0)];
    this.readouts.forEach((readout, side) => {
      const own = side ? -lead : lead;
      setText(readout, own < 0 ? "" : `${own ? "+" : ""}${Math.abs(own).toLocaleString("en")}`);
    });
    for (const { span, node } of this.#rows) node.classList.toggle("now", this.#isOn(span, tick));
  }

  /** Draws a ring around each battle that is going on, and says who made each kill. */
  markBattles(camera, tick) {
    const context = camera.canvas.getContext("2d");
    context.save();
    context.setLineDash([6 * devicePixelRatio, 5 * devicePixelRatio]);
    context.lineWidth = 1.5 * devicePixelRatio;
    context.strokeStyle = "#c81e4a";
    for (const battle of this.battles.filter((battle) => this.#isOn(battle, tick))) {
      const isKill = this.battle_word === "kill";
      const radius = isKill ? KILL_TILES : BATTLE_TILES;
      const centre = camera.toScreen(battle.tile[0] + 0.5, battle.tile[1] + 0.5);
      context.beginPath();
      context.arc(...centre, radius * camera.zoom, 0, 2 * Math.PI);
      context.stroke();
      if (isKill) this.#nameKiller(context, battle, centre, radius * camera.zoom);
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

  /** A battle is told by the side that it cost more. */
  #row(battle) {
    const side = Number(battle.cost[1] > battle.cost[0]);
    const words = [sideName(this.film, side), `: ${battle.told[side]}.`];
    const visit = () => this.visit(battle.tick, battle.tile);
    const node = momentButton(this.film.clock(battle.tick), words, visit);
    this.#rows.push({ span: battle, node });
    return element("li", node);
  }

  #drawCurve(canvas) {
    const { film } = this;
    const [most, least] = [Math.max(...this.lead, 0), Math.min(...this.lead, 0)];
    const margin = (most - least || 1) / 12;
    const { width, height } = canvas;
    const context = canvas.getContext("2d");
    const x = (tick) => across(film, tick, width);
    const y = (lead) => (height * (most + margin - lead)) / (most - least + 2 * margin);
    const curve = new Path2D();
    for (const [i, tick] of this.ticks.entries()) curve.lineTo(x(tick), y(this.lead[i]));
    for (const [side, ahead] of [Math.max, Math.min].entries()) {
      const area = new Path2D();
      area.moveTo(x(this.ticks[0]), y(0));
      for (const [i, tick] of this.ticks.entries()) area.lineTo(x(tick), y(ahead(this.lead[i], 0)));
      area.lineTo(x(this.ticks.at(-1)), y(0));
      context.fillStyle = `${film.colours[side]}99`;
      context.fill(area);
    }
    context.fillStyle = `${GREY}44`;
    for (const { tick, end } of this.battles) {
      context.fillRect(x(tick), 0, Math.max(x(end) - x(tick), devicePixelRatio), height);
    }
    context.fillRect(0, y(0), width, devicePixelRatio);
    context.strokeStyle = GREY;
    context.lineWidth = 1.3 * devicePixelRatio;
    context.stroke(curve);
    context.fillStyle = "white";
    for (const { tick, worth } of this.turning_points) {
      context.beginPath();
      context.arc(x(tick), y(worth[0] - worth[1]), 3.5 * devicePixelRatio, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    }
  }
}
