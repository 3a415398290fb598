// What the bots drew and the moments that they marked. core_ext/pen.pxd describes the entries.
import { element, GREY, isLight, momentButton, sideName, writeLabel } from "dom";
import { lastAtMost, nextOf } from "film";
import { across } from "graphs";

export class Drawings {
  #seats = [];

  /** Adds a checkbox to `layers` for each slot that has drawn. */
  constructor(film, layers) {
    this.film = film;
    for (const [slot, tick, entry] of film.drawings) {
      this.#seats[slot] ??= { slot, ticks: [], entries: [] };
      this.#seats[slot].ticks.push(tick);
      this.#seats[slot].entries.push(entry);
    }
    this.#seats = this.#seats.filter(Boolean);
    for (const seat of this.#seats) {
      seat.checkbox = Object.assign(element("input"), { type: "checkbox", checked: true });
      layers.append(element("label", seat.checkbox, " Drawn by ", sideName(film, seat.slot)));
    }
  }

  draw(camera, tick) {
    const context = camera.canvas.getContext("2d");
    for (const { slot, ticks, entries, checkbox } of this.#seats) {
      const last = lastAtMost(ticks, tick);
      if (last < 0 || !checkbox.checked) continue;
      const drawing = entries.slice(lastAtMost(ticks, ticks[last] - 1) + 1, last + 1);
      for (const shape of drawing.flatMap((entry) => JSON.parse(entry))) {
        this.#drawShape(context, camera, slot, shape);
      }
    }
  }

  #drawShape(context, camera, slot, [kind, given, x, y, ...rest]) {
    const { tile, colours } = this.film;
    const pixel = (x, y) => camera.toScreen(x / tile, y / tile);
    const colour = given || colours[slot];
    if (kind === "label") return writeLabel(context, rest[0], colour, pixel(x, y));
    context.beginPath();
    if (kind === "circle") {
      context.arc(...pixel(x, y), (rest[0] / tile) * camera.zoom, 0, 2 * Math.PI);
    } else {
      context.moveTo(...pixel(x, y));
      context.lineTo(...pixel(...rest));
    }
    for (const [paint, width] of [...(isLight(colour) ? [["black", 3.5]] : []), [colour, 1.5]]) {
      context.strokeStyle = paint;
      context.lineWidth = width * devicePixelRatio;
      context.stroke();
    }
  }
}

export class Marks {
  #current;

  constructor(film, section, seek) {
    Object.assign(this, { film, seek });
    this.marks = film.marks
      .map(([slot, tick, text]) => {
        const words = [sideName(film, slot), `: ${text}`];
        return { slot, tick, node: momentButton(film.clock(tick), words, () => seek(tick)) };
      })
      .sort((a, b) => a.tick - b.tick);
    section.querySelector("ol").append(...this.marks.map(({ node }) => element("li", node)));
    for (const part of document.querySelectorAll(".marked")) part.hidden = !this.marks.length;
  }

  skip(from, direction) {
    const mark = nextOf(this.marks, from, direction);
    if (!mark) return;
    this.seek(mark.tick);
    mark.node.scrollIntoView({ block: "nearest" });
  }

  /** Highlights the latest mark, and keeps it in view within the list. */
  show(now) {
    const node = this.marks.findLast(({ tick }) => tick <= now)?.node;
    if (node === this.#current) return;
    this.#current?.classList.remove("now");
    this.#current = node;
    if (!node) return;
    node.classList.add("now");
    const list = node.closest("ol");
    const { offsetTop: top, offsetHeight: height } = node;
    list.scrollTop = Math.min(Math.max(list.scrollTop, top + height - list.clientHeight), top);
  }

  /** Side A's marks are notches along the top of the timeline, and side B's along its bottom. */
  drawNotches(canvas) {
    const context = canvas.getContext("2d");
    const size = 4 * devicePixelRatio;
    context.fillStyle = GREY;
    for (const { slot, tick } of this.marks) {
      const x = across(this.film, tick, canvas.width);
      const [base, inwards] = slot % 2 ? [canvas.height, -1] : [0, 1];
      context.beginPath();
      context.moveTo(x - size, base);
      context.lineTo(x + size, base);
      context.lineTo(x, base + 1.5 * size * inwards);
      context.fill();
    }
  }
}
