// Values over time: the game's gauges, the bots' logs, and the losses behind the scrubber.
import { blankCanvas, element, INK, keepSharp } from "dom";
import { lastAtMost } from "film";
import { onScrub } from "gestures";

const MAX_LOG_NAMES = 60;
const numbers = new Intl.NumberFormat("en", { maximumSignificantDigits: 7 });

/** Each line has a `slot`, and `ticks` with their `values`. Text is shown but not plotted. */
class Graph {
  #plot;

  constructor(film, title, lines, seek) {
    Object.assign(this, { film, lines });
    this.readouts = lines.map(({ slot }) => {
      const readout = element("b");
      readout.style.color = film.colours[slot];
      readout.style.gridColumn = (slot % 2) + 1;
      readout.title = `${film.sides[slot % 2]}, slot ${slot}`;
      return readout;
    });
    const caption = element("figcaption", element("span", title), ...this.readouts);
    this.node = element("figure", caption);
    if (!lines.some(({ values }) => values.some(Number.isFinite))) {
      this.node.className = "text";
      return;
    }
    this.canvas = this.node.appendChild(element("canvas"));
    keepSharp(this.canvas, () => {
      this.#plot = this.#drawPlot();
      this.show(this.tick ?? film.first);
    });
    seekByPointer(film, this.canvas, seek);
  }

  show(tick) {
    this.tick = tick;
    this.lines.forEach(({ ticks, values }, line) => {
      const value = values[lastAtMost(ticks, tick)] ?? "–";
      const text = typeof value === "number" ? numbers.format(value) : value;
      if (this.readouts[line].textContent !== text) this.readouts[line].textContent = text;
    });
    if (!this.#plot) return;
    const context = this.canvas.getContext("2d");
    const x = across(this.film, tick, this.canvas.width - devicePixelRatio);
    context.drawImage(this.#plot, 0, 0);
    context.fillStyle = INK;
    context.fillRect(Math.round(x), 0, devicePixelRatio, this.canvas.height);
  }

  #drawPlot() {
    const { film, lines } = this;
    const { width, height } = this.canvas;
    const finite = lines.flatMap(({ values }) => [...values].filter(Number.isFinite));
    const low = finite.reduce((a, b) => Math.min(a, b), 0);
    const high = finite.reduce((a, b) => Math.max(a, b), 0);
    const pad = 2 * devicePixelRatio;
    const down = (value) => height - pad - ((value - low) / (high - low || 1)) * (height - 9 * pad);
    const plot = blankCanvas(width, height);
    const context = plot.getContext("2d");
    context.fillStyle = "#f4f5f7";
    context.fillRect(0, 0, width, height);
    context.lineWidth = 1.3 * devicePixelRatio;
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
    }
    context.fillStyle = "#616e7c";
    context.font = `${10 * devicePixelRatio}px system-ui, sans-serif`;
    context.fillText(`${numbers.format(low)} to ${numbers.format(high)}`, 2 * pad, 6 * pad);
    return plot;
  }
}

export function seekByPointer(film, canvas, seek) {
  onScrub(canvas, (share) => seek(Math.round(film.first + share * (film.last - film.first))));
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
  context.fillStyle = "#c4cad1";
  context.fillRect(0, height / 2 - devicePixelRatio, width, 2 * devicePixelRatio);
  counts.forEach((bins, side) => {
    context.fillStyle = film.colours[side];
    bins.forEach((count, bin) => {
      const length = ((side ? 1 : -1) * (count / most) * height) / 2;
      context.fillRect(bin * bar, height / 2, bar - devicePixelRatio, length);
    });
  });
}
