// The ground and the scenery. A forest has too many trees to draw for every frame, so they are
// kept in square chunks, each of which is drawn again only when something in it comes or goes.
import { blankCanvas } from "dom";
import { Sprites } from "sprites";

const CHUNK = 256; // pixels
const MAX_CHUNKS = 600;

export class Backdrop {
  #chunks = new Map();
  #sprites;

  constructor(film) {
    this.film = film;
    this.ground = blankCanvas(film.width, film.height);
    const context = this.ground.getContext("2d");
    film.ground.forEach((kind, tile) => {
      context.fillStyle = film.ground_colours[kind];
      context.fillRect(tile % film.width, Math.floor(tile / film.width), 1, 1);
    });
  }

  draw(context, camera, tick) {
    const zoom = 2 ** Math.ceil(Math.log2(camera.zoom));
    if (this.#sprites?.zoom !== zoom || this.#chunks.size > MAX_CHUNKS) {
      this.#sprites = new Sprites(this.film, zoom);
      this.#chunks.clear();
    }
    const { width, height } = this.film;
    const side = CHUNK / zoom; // in tiles
    const [left, top] = camera.toField(0, 0).map((edge) => Math.max(0, Math.floor(edge / side)));
    const [right, bottom] = camera.toField(context.canvas.width, context.canvas.height);
    for (let y = top * side; y < Math.min(bottom, height); y += side) {
      for (let x = left * side; x < Math.min(right, width); x += side) {
        const [across, down] = [Math.min(side, width - x), Math.min(side, height - y)];
        // Whole pixels leave no seams.
        const [x0, y0] = camera.toScreen(x, y).map(Math.round);
        const [x1, y1] = camera.toScreen(x + across, y + down).map(Math.round);
        const chunk = this.#chunk(x, y, side, tick);
        context.drawImage(chunk, 0, 0, across * zoom, down * zoom, x0, y0, x1 - x0, y1 - y0);
      }
    }
  }

  #chunk(left, top, side, tick) {
    const { rows, tile, scenery } = this.film;
    const key = `${left},${top}`;
    if (!this.#chunks.has(key)) {
      const touches = (place, edge, { reach }) =>
        place / tile > edge - reach && place / tile < edge + side + reach;
      const tracks = scenery.filter(
        ({ start, look }) =>
          touches(rows.x[start], left, look) && touches(rows.y[start], top, look),
      );
      this.#chunks.set(key, { canvas: blankCanvas(CHUNK, CHUNK), tracks });
    }
    const chunk = this.#chunks.get(key);
    if (chunk.from <= tick && tick < chunk.until) return chunk.canvas;

    [chunk.from, chunk.until] = [-Infinity, Infinity];
    for (const change of chunk.tracks.flatMap(({ born, gone }) => [born, gone])) {
      if (change <= tick) chunk.from = Math.max(chunk.from, change);
      else chunk.until = Math.min(chunk.until, change);
    }
    const context = chunk.canvas.getContext("2d");
    const { zoom } = this.#sprites;
    context.imageSmoothingEnabled = false;
    context.drawImage(this.ground, left, top, side, side, 0, 0, CHUNK, CHUNK);
    for (const { look, slot, x, y } of this.film.things(chunk.tracks, tick)) {
      this.#sprites.stamp(context, look, slot, (x - left) * zoom, (y - top) * zoom);
    }
    return chunk.canvas;
  }
}
