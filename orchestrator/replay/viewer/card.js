// The card that describes the clicked thing.
import { element } from "dom";

const tileOf = ({ x, y }) => `${Math.floor(x)}, ${Math.floor(y)}`;

function facts(film, thing, tick) {
  const { rows } = film;
  const { row, look, slot } = thing;
  const aim = film.aim(thing, tick);
  return [
    ["Owner", slot >= 0 && `${film.sides[slot % 2]} (slot ${slot})`],
    ["Health", look.max_health > 0 && `${rows.health[row]} / ${look.max_health}`],
    ["Tile", tileOf(thing)],
    ["Order", film.orders[rows.order[row]]?.name],
    aim?.look ? ["Target", `${aim.look.name} at ${tileOf(aim)}`] : ["Goal", aim && tileOf(aim)],
    ["Carrying", film.looks[rows.badge[row]]?.name],
    ...film.details.map(({ label, names }, detail) => {
      const value = rows[`detail_${detail}`][row];
      return [label, value >= 0 && (names[value] ?? String(value))];
    }),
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
  title.style.color = film.colours[film.rows.slot[track.start]] ?? "";
  const pairs = entries
    .filter(([, value]) => value)
    .map(([label, value]) => element("div", element("dt", label), element("dd", value)));
  card.querySelector("dl").replaceChildren(...pairs);
}
