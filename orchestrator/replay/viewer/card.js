// The card that describes the clicked thing.
import { element, inColour } from "dom";
import { lastAtMost } from "film";

const tileOf = ({ x, y }) => `${Math.floor(x)}, ${Math.floor(y)}`;

/** The last command that named the thing. An id is used again, so only its own life counts. */
function lastOrder(film, { track, row, slot, look }, tick) {
  const { given } = film;
  if (!given || slot < 0) return [];
  const id = film.rows.detail_0[row];
  for (let n = lastAtMost(given.tick, tick); given.tick[n] >= track.born; n--) {
    if (given.slot[n] !== slot) continue;
    const command = JSON.parse(given.command[n]);
    if (!look.is_avatar && !film.addressees.flatMap((key) => command[key]).includes(id)) continue;
    const { kind, ...rest } = command;
    const inWords = (value) => {
      if (value?.x !== undefined) return tileOf({ x: value.x / film.tile, y: value.y / film.tile });
      return value instanceof Object ? Object.values(value).join(", ") : value;
    };
    const words = Object.entries(rest)
      .filter(([key]) => !film.addressees.includes(key))
      .map(([key, value]) => `${key === "what" ? "" : key} ${inWords(value)}`.trim());
    const when = `${film.clock(given.tick[n])} (tick ${given.tick[n]})`;
    return [
      ["Last order", `${[kind, ...words].join(" ")}, given at ${when}`],
      ["Its fate", given.fate[n]],
    ];
  }
  return [["Last order", "none yet"]];
}

function facts(film, thing, tick) {
  const { rows } = film;
  const { row, look, slot } = thing;
  const aim = film.aim(thing, tick);
  return [
    ["Owner", slot >= 0 && `${film.sides[slot % 2]} (slot ${slot})`],
    ["Health", look.max_health > 0 && `${rows.health[row]} / ${look.max_health}`],
    ["Tile", tileOf(thing)],
    ["Doing", film.orders[rows.order[row]]?.name],
    aim?.look ? ["Target", `${aim.look.name} at ${tileOf(aim)}`] : ["Goal", aim && tileOf(aim)],
    ["Carrying", film.looks[rows.badge[row]]?.name],
    ...film.details.map(({ label, names }, detail) => {
      const value = rows[`detail_${detail}`][row];
      return [label, value >= 0 && (names[value] ?? String(value))];
    }),
    ...lastOrder(film, thing, tick),
  ];
}

export function inspect(card, film, track, tick) {
  card.hidden = !track;
  if (!track) return;
  const thing = film.thing(track, tick);
  const [change, when] = tick < track.born ? ["Appears", track.born] : ["Gone", track.gone];
  const entries = thing
    ? facts(film, thing, tick)
    : [[change, `${film.clock(when)}, tick ${when}`]];
  const title = card.querySelector("h2");
  title.textContent = (thing ?? track).look.name;
  inColour(film, film.rows.slot[track.start], title);
  const pairs = entries
    .filter(([, value]) => value)
    .map(([label, value]) => element("div", element("dt", label), element("dd", value)));
  card.querySelector("dl").replaceChildren(...pairs);
}
