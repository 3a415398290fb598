// Draws the field at a tick, and finds what was clicked on it.
import { Backdrop } from "backdrop";
import { INK } from "dom";
import { Layer } from "film";
import { Sprites } from "sprites";

const canBePicked = ({ look }) =>
  look.reach && look.layer !== Layer.marks && look.layer < Layer.effects;

export class Field {
  #sprites;

  constructor(film, camera) {
    Object.assign(this, { film, camera, backdrop: new Backdrop(film) });
    this.context = camera.canvas.getContext("2d");
  }

  draw(tick, selected, withOrders) {
    const { film, camera, context } = this;
    if (this.#sprites?.zoom !== camera.zoom) this.#sprites = new Sprites(film, camera.zoom);
    context.clearRect(0, 0, camera.canvas.width, camera.canvas.height);
    this.backdrop.draw(context, camera, tick);
    const things = film.things(film.cast, tick);
    for (const thing of withOrders ? things : []) {
      const colour = film.orders[film.rows.order[thing.row]]?.colour;
      if (colour) this.#drawOrder(thing, tick, `${colour}55`, 1);
    }
    for (const thing of things) this.#drawThing(thing, tick);
    for (const thing of things) this.#drawHealth(thing);
    const chosen = film.thing(selected, tick);
    if (chosen) this.#drawSelection(chosen, tick);
  }

  /** The track of the topmost thing at a place in tiles. A piece may be missed by `slack` pixels. */
  pick(x, y, tick, slack) {
    const { film, camera } = this;
    const miss = (thing) => {
      const [across, down] = this.#sprites.halves(thing.look);
      const away = [thing.x - x, thing.y - y].map((tiles) => Math.abs(tiles) * camera.zoom);
      return Math.max(away[0] - across, away[1] - down);
    };
    return film
      .things([...film.tracks.values()], tick)
      .filter(canBePicked)
      .filter((thing) => miss(thing) <= (thing.look.layer === Layer.pieces ? slack : 0))
      .sort((a, b) => b.look.layer - a.look.layer || miss(a) - miss(b))[0]?.track;
  }

  /** The thing after the selected one, or the one before, in the order of their owners. */
  next(selected, tick, direction) {
    const things = this.film
      .things(this.film.cast, tick)
      .filter(canBePicked)
      .sort((a, b) => (a.slot < 0) - (b.slot < 0) || a.slot - b.slot || a.row - b.row);
    if (direction < 0) things.reverse();
    return things[(things.findIndex(({ track }) => track === selected) + 1) % things.length];
  }

  #drawThing({ track, row, look, slot, x, y, dx, dy }, tick) {
    const { film, context } = this;
    context.save();
    const place = this.camera.toScreen(x, y);
    // Whole pixels are sharper, but would make what moves tremble.
    context.translate(...(look.layer < Layer.pieces ? place.map(Math.round) : place));
    if (look.turns) context.rotate(Math.atan2(dy, dx));
    if (look.fades) context.globalAlpha = 1 - (tick - track.born) / (track.gone - track.born);
    this.#sprites.stamp(context, look, slot, 0, 0);
    const badge = film.looks[film.rows.badge[row]];
    if (badge) this.#sprites.stamp(context, badge, slot, 0, 0);
    context.restore();
  }

  #drawHealth({ row, look, x, y }) {
    const share = this.film.rows.health[row] / look.max_health;
    if (!look.reach || !(share >= 0 && share < 1)) return;
    const { context } = this;
    const reach = this.#sprites.reach(look);
    const [middleX, middleY] = this.camera.toScreen(x, y);
    const height = Math.min(Math.max(reach / 4, 2 * devicePixelRatio), 5 * devicePixelRatio);
    const [left, top] = [middleX - reach, middleY - reach - height - devicePixelRatio];
    context.fillStyle = INK;
    context.fillRect(left - 0.5, top - 0.5, 2 * reach + 1, height + 1);
    context.fillStyle = share > 0.6 ? "#3ddc84" : share > 0.3 ? "#ffd23f" : "#ff5d5d";
    context.fillRect(left, top, 2 * reach * share, height);
  }

  #drawOrder(thing, tick, colour, width) {
    const aim = this.film.aim(thing, tick);
    if (!aim) return;
    const { camera, context } = this;
    const end = camera.toScreen(aim.x, aim.y);
    context.strokeStyle = colour;
    context.lineWidth = width * devicePixelRatio;
    context.beginPath();
    context.moveTo(...camera.toScreen(thing.x, thing.y));
    context.lineTo(...end);
    context.stroke();
    context.beginPath();
    context.arc(...end, 2 * context.lineWidth, 0, 2 * Math.PI);
    context.stroke();
  }

  #drawSelection(thing, tick) {
    const { film, context } = this;
    this.#drawOrder(thing, tick, film.orders[film.rows.order[thing.row]]?.colour ?? INK, 2);
    const [x, y] = this.camera.toScreen(thing.x, thing.y);
    const [across, down] = this.#sprites
      .halves(thing.look)
      .map((half) => half + 4 * devicePixelRatio);
    context.beginPath();
    context.roundRect(x - across, y - down, 2 * across, 2 * down, 6 * devicePixelRatio);
    for (const [colour, width] of Object.entries({ [INK]: 4, white: 2 })) {
      context.strokeStyle = colour;
      context.lineWidth = width * devicePixelRatio;
      context.stroke();
    }
  }
}
