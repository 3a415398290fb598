// What each side has at this tick: some of its gauges, and its pieces by type.
import { element, setText } from "dom";
import { lastAtMost } from "film";
import { drawIcon } from "sprites";

export class Scoreboard {
  #rows = [];

  constructor(film, table) {
    this.film = film;
    const slotsOf = (side) => [...Array(film.slots).keys()].filter((slot) => slot % 2 === side);
    for (const names of film.scoreboard) {
      this.#addRow(table, names[0], (side, frame) =>
        names.map((name) =>
          slotsOf(side)
            .map((slot) => film.series(film.gauges.indexOf(name), slot)[frame])
            .reduce((sum, value) => sum + value, 0),
        ),
      );
    }
    for (const look of film.looks.filter(({ name, counts_as }) => name === counts_as)) {
      const tracks = film.cast.filter((track) => track.look.counts_as === look.name);
      if (!tracks.length) continue;
      const { cells } = this.#addRow(table, look.name, (side, frame) => {
        const tick = film.frames[frame];
        const alive = tracks.filter(({ born, gone }) => born <= tick && tick < gone);
        return [alive.filter(({ start }) => film.rows.slot[start] % 2 === side).length];
      });
      cells[1].prepend(...[0, 1].map((side) => drawIcon(look, film.colours[side])));
    }
  }

  show(tick) {
    const frame = lastAtMost(this.film.frames, tick);
    for (const { cells, count } of this.#rows) {
      const counts = [0, 1].map((side) => count(side, frame));
      cells.forEach((cell, side) => {
        setText(cell, counts[side].map((value) => value.toLocaleString("en")).join(" / "));
        cell.classList.toggle("ahead", counts[side][0] > counts[1 - side][0]);
      });
    }
  }

  /** `count(side, frame)` gives the numbers of a cell. */
  #addRow(table, label, count) {
    const cells = [element("td"), element("td")];
    this.#rows.push({ cells, count });
    return table.appendChild(element("tr", cells[0], element("th", label), cells[1]));
  }
}
