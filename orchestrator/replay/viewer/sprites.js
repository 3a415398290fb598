import { blankCanvas } from "dom";

/** A look's shapes on a canvas of their own, at `zoom` pixels to a tile. */
export function drawSprite(look, colour, zoom) {
  const half = Math.ceil(look.reach * zoom + 2 * devicePixelRatio);
  const sprite = blankCanvas(2 * half, 2 * half);
  const context = sprite.getContext("2d");
  const paint = (name) => (name === "team" ? colour : name);
  context.lineJoin = "round";
  context.lineWidth = Math.min(Math.max(0.04 * zoom, 0.6 * devicePixelRatio), 2 * devicePixelRatio);
  for (const { points, fill, outline } of look.shapes) {
    context.beginPath();
    for (const [x, y] of points) context.lineTo(half + x * zoom, half + y * zoom);
    context.closePath();
    context.fillStyle = paint(fill);
    context.fill();
    if (outline) {
      context.strokeStyle = paint(outline);
      context.stroke();
    }
  }
  return sprite;
}

/** A look as small as a letter. */
export function drawIcon(look, colour) {
  const icon = drawSprite(look, colour, (14 * devicePixelRatio) / look.reach);
  return Object.assign(icon, { className: "icon" });
}

/** Every look at one zoom, each drawn once. */
export class Sprites {
  #drawn = new Map();

  constructor(film, zoom) {
    Object.assign(this, { film, zoom });
  }

  /** Half a look's longer side in pixels. */
  reach(look) {
    return Math.max(look.reach * this.zoom, (look.min_pixels * devicePixelRatio) / 2);
  }

  /** Half its width and half its height, in pixels. */
  halves(look) {
    return look.halves.map((half) => (half * this.reach(look)) / look.reach);
  }

  stamp(context, look, slot, x, y) {
    if (!look.reach) return;
    if (!this.#drawn.has(look)) this.#drawn.set(look, []);
    const bySlot = this.#drawn.get(look);
    bySlot[slot + 1] ??= drawSprite(look, this.film.colours[slot], this.reach(look) / look.reach);
    const sprite = bySlot[slot + 1];
    context.drawImage(sprite, x - sprite.width / 2, y - sprite.height / 2);
  }
}
