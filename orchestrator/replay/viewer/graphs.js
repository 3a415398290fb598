// Values over time: the game's gauges, the bots' logs, and the losses behind the scrubber.
import { element, GREY, inColour, keepSharp, setText, sideName } from "dom";
import { lastAtMost } from "film";
import { onScrub } from "gestures";

const MAX_LOG_NAMES = 60;
const AXIS_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1200, 3600]; // seconds
const numbers = new Intl.NumberFormat("en", { maximumSignificantDigits: 7 });

/** Each line has a `slot`, and `ticks` with their `values`. Text is shown but not plotted. */
class Graph {
  constructor(film, title, lines, seek) {
    Object.assign(this, { film, lines });
    const caption = element("figcaption", title);
    this.readouts = lines.map(({ slot }) => addReadout(film, caption, slot));
    this.node = element("figure", caption);
    const finite = lines.flatMap(({ values }) => [...values].filter(Number.isFinite));
    if (!finite.length) {
      this.node.className = "text";
      return;
    }
    const range = [Math.min, Math.max].map((end) => finite.reduce((a, b) => end(a, b), 0));
    const plot = timePlot(film, 3, (canvas) => this.#draw(canvas, range), seek);
    plot.append(element("small", range.map(numbers.format).join(" to ")));
    this.node.append(plot);
  }

  show(tick) {
    this.lines.forEach(({ ticks, values }, line) => {
      const value = values[lastAtMost(ticks, tick)] ?? "–";
      setText(this.readouts[line], typeof value === "number" ? numbers.format(value) : value);
    });
  }

  #draw(canvas, [low, high]) {
    const { film, lines } = this;
    const { width, height } = canvas;
    const context = canvas.getContext("2d");
    const pad = 2 * devicePixelRatio;
    const down = (value) => height - pad - ((value - low) / (high - low || 1)) * (height - 9 * pad);
    context.lineWidth = 1.5 * devicePixelRatio;
    context.lineJoin = "round";
    for (const { slot, ticks, values } of lines) {
      context.strokeStyle = film.colours[slot];
      context.beginPath();
      values.forEach((value, i) => {
        if (!Number.isFinite(value) || value === values[i - 1]) return;
        let end = i + 1;
        while (values[end] === value) end++;
        context.lineTo(across(film, ticks[i], width), down(value));
        context.lineTo(across(film, ticks[end] ?? film.last, width), down(value));
      });
      context.stroke();
      context.translate(-pad / 2, -pad); // so that equal lines lie side by side
    }
  }
}

/** Adds a line with the slot's name, and returns the place for its value. */
export function addReadout(film, caption, slot) {
  const value = inColour(film, slot, element("output"));
  caption.append(element("div", sideName(film, slot), value));
  return value;
}

/** A canvas over an axis with about `labels` times. The style sheet draws its cursor. */
export function timePlot(film, labels, draw, seek) {
  const [canvas, axis] = [element("canvas"), element("div")];
  keepSharp(canvas, () => draw(canvas));
  onScrub(canvas, (share) => seek(Math.round(film.first + share * (film.last - film.first))));
  const [start, end] = [film.first, film.last].map((tick) => tick * film.tick_seconds);
  const step = AXIS_STEPS.find((step) => step * labels >= end - start) ?? end - start;
  for (let time = Math.ceil(start / step) * step; time < end - step / 2; time += step) {
    const label = axis.appendChild(
      element("time", film.clock(Math.ceil(time / film.tick_seconds))),
    );
    label.style.left = `${across(film, time / film.tick_seconds, 100)}%`;
  }
  return Object.assign(element("div", canvas, axis), { className: "plot" });
}

export function across({ first, last }, tick, width) {
  return ((tick - first) / (last - first || 1)) * width;
}

export function addGauges(film, section, seek) {
  return film.gauges.map((title, gauge) => {
    const lines = Array.from({ length: film.slots }, (_, slot) => ({
      slot,
      ticks: film.frames,
      values: film.series(gauge, slot),
    }));
    const graph = new Graph(film, title, lines, seek);
    section.append(graph.node);
    return graph;
  });
}

export function addLogs(film, section, seek) {
  const byName = new Map();
  for (const [slot, tick, name, value] of film.logs) {
    if (!byName.has(name)) byName.set(name, []);
    const lines = byName.get(name);
    lines[slot] ??= { slot, ticks: [], values: [] };
    lines[slot].ticks.push(tick);
    lines[slot].values.push(value);
  }
  const graphs = [...byName]
    .slice(0, MAX_LOG_NAMES)
    .map(([name, lines]) => new Graph(film, name, lines.filter(Boolean), seek));
  section.append(...graphs.map(({ node }) => node));
  const unseen = byName.size - graphs.length;
  if (unseen) section.append(element("p", `${unseen} more names are in the run's logs table.`));
  section.hidden = !byName.size;
  return graphs;
}

/** Side A's losses rise from the middle and side B's hang from it, so that fights stand out. */
export function drawLosses(film, canvas) {
  const { width, height } = canvas;
  const bar = 4 * devicePixelRatio;
  const counts = [0, 1].map(() => new Uint32Array(Math.ceil(width / bar)));
  for (const { look, gone, start } of film.cast) {
    const slot = film.rows.slot[start];
    if (look.max_health && slot >= 0 && gone <= film.last) {
      counts[slot % 2][Math.floor(across(film, gone, width - 1) / bar)]++;
    }
  }
  const most = Math.max(3, ...counts[0], ...counts[1]);
  const context = canvas.getContext("2d");
  context.fillStyle = `${GREY}88`;
  context.fillRect(0, height / 2 - devicePixelRatio, width, 2 * devicePixelRatio);
  counts.forEach((bins, side) => {
    context.fillStyle = film.colours[side];
    bins.forEach((count, bin) => {
      const length = ((side ? 1 : -1) * (count / most) * height) / 2;
      context.fillRect(bin * bar, height / 2, bar - devicePixelRatio, length);
    });
  });
}
