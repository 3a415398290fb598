// Unpacks what page.py packed, and says where everything is at a tick.

export const Layer = { scenery: 0, marks: 1, structures: 2, pieces: 3, effects: 4 };

/** The last index from `low` up to `high` whose value is at most `limit`, or `low - 1`. */
export function lastAtMost(values, limit, low = 0, high = values.length) {
  let [first, end] = [low, high];
  while (first < end) {
    const middle = (first + end) >> 1;
    if (values[middle] <= limit) first = middle + 1;
    else end = middle;
  }
  return first - 1;
}

/** The moment after a tick, or the one before it, and round again after the last. */
export function nextOf(moments, from, direction) {
  const ordered = direction > 0 ? moments : moments.toReversed();
  return ordered.find(({ tick }) => (tick - from) * direction > 0) ?? ordered[0];
}

export async function loadFilm(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let offset = bytes.indexOf(10) + 1;
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, offset)));
  const arrays = {};
  for (const [name, length, stored, width] of header.arrays) {
    const Steps = { 1: Int8Array, 2: Int16Array, 4: Int32Array }[width];
    const steps = new Steps(bytes.slice(offset, offset + stored * width).buffer);
    offset += stored * width;
    const values = new Int32Array(length);
    for (let i = 0, sum = 0; i < length; i++) {
      if (i < stored) sum += steps[i];
      values[i] = sum;
    }
    arrays[name] = values;
  }
  return new Film(header, arrays);
}

class Film {
  constructor({ film, ...beside }, { ground, readings, ...rows }) {
    Object.assign(this, film, beside, { ground, rows, readings });
    this.frames = readings.subarray(0, readings.length / (1 + this.slots * this.gauges.length));
    [this.first, this.last] = [this.frames[0], this.frames.at(-1)];
    for (const look of this.looks) {
      const corners = look.shapes.flatMap(({ points }) => points);
      // Half its width and half its height, in tiles.
      look.halves = [0, 1].map((axis) => Math.max(0, ...corners.map((at) => Math.abs(at[axis]))));
      look.reach = Math.max(...look.halves);
    }
    // A track is one thing's rows, from `start` up to `end`.
    this.tracks = new Map();
    for (let start = 0, end = 1; start < rows.thing.length; start = end++) {
      while (rows.thing[end] === rows.thing[start]) end++;
      const look = this.looks[rows.look[start]];
      const gone = rows.look[end - 1] < 0 ? rows.tick[end - 1] : Infinity;
      if (look)
        this.tracks.set(rows.thing[start], { start, end, born: rows.tick[start], gone, look });
    }
    const tracks = [...this.tracks.values()];
    this.scenery = tracks.filter(({ look }) => look.layer === Layer.scenery);
    this.cast = tracks.filter(({ look }) => look.layer !== Layer.scenery);
  }

  /** One slot's readings of a gauge, a value for each frame. */
  series(gauge, slot) {
    const start = (1 + slot * this.gauges.length + gauge) * this.frames.length;
    return this.readings.subarray(start, start + this.frames.length);
  }

  /** A thing at a tick, with its place in tiles; undefined if it is not there. */
  thing(track, tick) {
    if (!track || tick < track.born || tick >= track.gone) return undefined;
    const { rows, tile } = this;
    const row = lastAtMost(rows.tick, tick, track.start, track.end);
    const next = Math.min(row + 1, track.end - 1);
    const share = next > row ? (tick - rows.tick[row]) / (rows.tick[next] - rows.tick[row]) : 0;
    const [dx, dy] = [rows.x[next] - rows.x[row], rows.y[next] - rows.y[row]];
    const [x, y] = [(rows.x[row] + dx * share) / tile, (rows.y[row] + dy * share) / tile];
    return { track, row, x, y, dx, dy, look: this.looks[rows.look[row]], slot: rows.slot[row] };
  }

  /** The track that stands for the same character at this tick, as after a respawn. */
  follow(track, tick) {
    if (!track?.look.is_avatar) return track;
    const slotOf = ({ start }) => this.rows.slot[start];
    const avatars = this.cast.filter(({ look }) => look.is_avatar);
    const lives = avatars.filter((other) => slotOf(other) === slotOf(track));
    return lives.find(({ born, gone }) => born <= tick && tick < gone) ?? track;
  }

  /** The things on these tracks that exist at the tick, in drawing order. */
  things(tracks, tick) {
    return tracks
      .filter((track) => track.born <= tick && tick < track.gone)
      .map((track) => this.thing(track, tick))
      .sort((a, b) => a.look.layer - b.look.layer || a.y - b.y);
  }

  /** Where a thing's order leads: to its target, or else to its goal. */
  aim({ row }, tick) {
    const { target, goal_x: x, goal_y: y } = this.rows;
    const goal = x[row] < 0 ? undefined : { x: x[row] / this.tile, y: y[row] / this.tile };
    return this.thing(this.tracks.get(target[row]), tick) ?? goal;
  }

  clock(tick) {
    const seconds = Math.floor(tick * this.tick_seconds);
    return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }
}
