// Which part of the field is on the canvas.

const CLOSEST = 8; // tiles that stay in view

export class Camera {
  #closeness = 1; // 1 fits the whole field

  constructor(canvas, film) {
    Object.assign(this, { canvas, film });
    this.fit();
  }

  /** Pixels to a tile. */
  get zoom() {
    const { canvas, film } = this;
    return this.#closeness * Math.min(canvas.width / film.width, canvas.height / film.height);
  }

  fit() {
    [this.x, this.y, this.#closeness] = [this.film.width / 2, this.film.height / 2, 1];
  }

  toScreen(x, y) {
    const { canvas, zoom } = this;
    return [(x - this.x) * zoom + canvas.width / 2, (y - this.y) * zoom + canvas.height / 2];
  }

  toField(x, y) {
    const { canvas, zoom } = this;
    return [(x - canvas.width / 2) / zoom + this.x, (y - canvas.height / 2) / zoom + this.y];
  }

  /** Brings a place to the middle, unless the whole field is in view. */
  centreOn(x, y) {
    if (this.#closeness > 1) this.pan(x - this.x, y - this.y);
  }

  /** Shows about this many tiles around a place, or fewer if the view is closer already. */
  zoomTo(x, y, tiles) {
    const { canvas } = this;
    this.magnify(Math.max(Math.min(canvas.width, canvas.height) / tiles / this.zoom, 1));
    this.centreOn(x, y);
  }

  pan(across, down) {
    this.x = Math.min(Math.max(this.x + across, 0), this.film.width);
    this.y = Math.min(Math.max(this.y + down, 0), this.film.height);
  }

  /** Moves the field across the canvas by this many pixels, unless all of it is in view. */
  drag(across, down) {
    this.centreOn(this.x - across / this.zoom, this.y - down / this.zoom);
  }

  /** Zooms, keeping the point under the given pixel fixed. */
  magnify(factor, at = [this.canvas.width / 2, this.canvas.height / 2]) {
    const [x, y] = this.toField(...at);
    const most = Math.max(this.film.width, this.film.height, 2 * CLOSEST) / CLOSEST;
    this.#closeness = Math.min(Math.max(this.#closeness * factor, 1), most);
    const [movedX, movedY] = this.toField(...at);
    this.pan(x - movedX, y - movedY);
    if (this.#closeness === 1) this.fit();
  }
}
