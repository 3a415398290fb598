// The page's clock and controls, which are the same for every game.
import { Camera } from "camera";
import { inspect } from "card";
import { byId, element, keepSharp } from "dom";
import { Field } from "field";
import { lastAtMost, loadFilm } from "film";
import { addGauges, addLogs, drawLosses } from "graphs";
import { drawSprite } from "sprites";
import { Story } from "story";

const LONG_STEP_SECONDS = 10;
const ZOOM_STEP = 1.6;

const film = await loadFilm(byId("film").textContent);
const camera = new Camera(byId("field"), film);
const field = new Field(film, camera);
const graphs = [...addGauges(film, byId("gauges"), seek), ...addLogs(film, byId("logs"), seek)];
const story = film.story && new Story(film, byId("story"), visit);
const scrubber = Object.assign(byId("scrubber"), { min: film.first, max: film.last });

let tick = film.first; // has a fraction while playing
let playing = false;
let selected;
let requested = false;
let previousTime;

function draw() {
  const whole = Math.floor(tick);
  field.draw(tick, selected, byId("orders").checked);
  story?.markBattles(camera, tick);
  story?.show(tick);
  inspect(byId("inspector"), film, selected, tick);
  for (const graph of graphs) graph.show(tick);
  scrubber.value = whole;
  byId("clock").value = `${film.clock(whole)} / ${film.clock(film.last)} · tick ${whole}`;
  const action = playing ? "Pause" : "Play";
  if (byId("play").textContent !== action) byId("play").textContent = action;
}

function redraw() {
  if (requested) return;
  requested = true;
  requestAnimationFrame((time) => {
    requested = false;
    if (playing) {
      // Cap the step, so that a tab that was hidden resumes where it stopped.
      const seconds = Math.min((time - (previousTime ?? time)) / 1000, 0.25);
      tick = Math.min(tick + (seconds * byId("speed").value) / film.tick_seconds, film.last);
      playing = tick < film.last;
    }
    previousTime = playing ? time : undefined;
    draw();
    if (playing) redraw();
  });
}

function seek(wanted) {
  tick = Math.min(Math.max(wanted, film.first), film.last);
  redraw();
}

function visit(wanted, tile) {
  if (tile) camera.centreOn(...tile);
  seek(wanted);
}

function step(direction, far) {
  playing = false;
  const frame = lastAtMost(film.frames, direction > 0 ? tick : Math.ceil(tick) - 1);
  const near = film.frames[direction > 0 ? frame + 1 : frame] ?? tick;
  seek(far ? Math.round(tick + (direction * LONG_STEP_SECONDS) / film.tick_seconds) : near);
}

function togglePlaying() {
  playing = !playing;
  tick = tick < film.last ? Math.floor(tick) : film.first;
}

function followLink() {
  seek(Number(new URLSearchParams(location.hash.slice(1)).get("tick")) || film.first);
}

const buttons = {
  play: togglePlaying,
  "zoom-in": () => camera.magnify(ZOOM_STEP),
  "zoom-out": () => camera.magnify(1 / ZOOM_STEP),
  fit: () => camera.fit(),
  orders: () => {},
  "next-turn": () => story?.skip(tick, 1),
};
for (const [id, action] of Object.entries(buttons)) {
  byId(id)?.addEventListener("click", () => {
    action();
    redraw();
  });
}

const keys = {
  " ": togglePlaying,
  ArrowLeft: (event) => step(-1, event.shiftKey),
  ArrowRight: (event) => step(1, event.shiftKey),
  Home: () => seek(film.first),
  End: () => seek(film.last),
  "+": buttons["zoom-in"],
  "=": buttons["zoom-in"],
  "-": buttons["zoom-out"],
  0: buttons.fit,
  t: (event) => story?.skip(tick, event.shiftKey ? -1 : 1),
  T: (event) => keys.t(event),
};
addEventListener("keydown", (event) => {
  if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[event.key](event);
  redraw();
});
// Without this, the space bar would also press the button that was clicked last.
addEventListener("keyup", (event) => event.key === " " && event.preventDefault());

scrubber.addEventListener("input", () => seek(scrubber.valueAsNumber));
addEventListener("hashchange", followLink);
camera.listen(redraw, (x, y) => {
  selected = field.pick(x, y, tick);
  redraw();
});

for (const look of film.looks.filter(({ in_key }) => in_key)) {
  const icon = drawSprite(look, "#616e7c", (14 * devicePixelRatio) / look.reach);
  byId("key").append(element("span", icon, look.name));
}
keepSharp(byId("losses"), () => drawLosses(film, byId("losses")));
keepSharp(byId("field"), draw);
followLink();
