// The page's clock and controls, which are the same for every game.
import { followAddress, showInAddress } from "address";
import { Camera } from "camera";
import { inspect } from "card";
import { connectControls } from "controls";
import { byId, element, GREY, keepSharp, setText } from "dom";
import { Drawings, Marks } from "drawings";
import { Field } from "field";
import { lastAtMost, loadFilm } from "film";
import { steerCamera } from "gestures";
import { across, addGauges, addLogs, drawLosses } from "graphs";
import { Scoreboard } from "scoreboard";
import { drawIcon } from "sprites";
import { Story } from "story";

const LONG_STEP_SECONDS = 10;
const ZOOM_STEP = 1.6;
const PAN_PIXELS = 60;
const FIGHT_TILES = 26; // across, after a jump to a battle

const film = await loadFilm(byId("film").textContent);
const camera = new Camera(byId("field"), film);
const field = new Field(film, camera);
const graphs = [...addGauges(film, byId("gauges"), seek), ...addLogs(film, byId("logs"), seek)];
const story = film.story && new Story(film, byId("story"), visit);
const drawings = new Drawings(film, byId("layers"));
const marks = new Marks(film, byId("marks"), seek);
const scoreboard = new Scoreboard(film, document.querySelector("#scoreboard tbody"));
const scrubber = Object.assign(byId("scrubber"), { min: film.first, max: film.last });
const plots = document.querySelectorAll(".plot");

let tick = film.first; // has a fraction while playing
let playing = false;
let selected;
let requested = false;
let previousTime;

function draw() {
  const whole = Math.floor(tick);
  selected = film.follow(selected, tick);
  field.draw(tick, selected, byId("orders").checked);
  story?.markBattles(camera, tick);
  drawings.draw(camera, tick);
  story?.show(tick);
  marks.show(tick);
  scoreboard.show(tick);
  inspect(byId("inspector"), film, selected, tick);
  for (const graph of graphs) graph.show(tick);
  for (const { style } of plots) style.setProperty("--now", `${across(film, tick, 100)}%`);
  scrubber.value = whole;
  byId("time").textContent = `${film.clock(whole)} / ${film.clock(film.last)}`;
  byId("tick").textContent = `tick ${whole}`;
  showInAddress(whole);
  setText(byId("play"), playing ? "Pause" : "Play");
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
  if (tile) camera.zoomTo(tile[0] + 0.5, tile[1] + 0.5, FIGHT_TILES);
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

function select(track) {
  selected = track;
  redraw();
}

function selectNext(direction) {
  const thing = field.next(selected, tick, direction);
  if (thing) camera.centreOn(thing.x, thing.y);
  select(thing?.track);
}

function pan(across, down) {
  const pixels = PAN_PIXELS * devicePixelRatio;
  camera.drag(-across * pixels, -down * pixels);
}

const heading = ({ shiftKey }) => (shiftKey ? -1 : 1);
const buttons = {
  play: togglePlaying,
  "step-back": ({ shiftKey }) => step(-1, shiftKey),
  "step-on": ({ shiftKey }) => step(1, shiftKey),
  "zoom-in": () => camera.magnify(ZOOM_STEP),
  "zoom-out": () => camera.magnify(1 / ZOOM_STEP),
  fit: () => camera.fit(),
  "close-card": () => select(undefined),
  "next-turn": (event) => story?.skip(tick, heading(event)),
  "next-mark": (event) => marks.skip(tick, heading(event)),
};
const keys = {
  " ": buttons.play,
  arrowleft: buttons["step-back"],
  arrowright: buttons["step-on"],
  home: () => seek(film.first),
  end: () => seek(film.last),
  "+": buttons["zoom-in"],
  "=": buttons["zoom-in"],
  "-": buttons["zoom-out"],
  0: buttons.fit,
  w: () => pan(0, -1),
  a: () => pan(-1, 0),
  s: () => pan(0, 1),
  d: () => pan(1, 0),
  n: (event) => selectNext(heading(event)),
  "?": () => byId("guide").togglePopover(),
  escape: () => {
    byId("guide").togglePopover(false);
    select(undefined);
  },
  t: buttons["next-turn"],
  m: buttons["next-mark"],
};
connectControls(buttons, keys, redraw);
scrubber.addEventListener("input", () => seek(scrubber.valueAsNumber));
steerCamera(camera, redraw, (place, slack) => select(field.pick(...place, tick, slack)));

for (const look of film.looks.filter(({ in_key }) => in_key)) {
  byId("key").append(element("span", drawIcon(look, GREY), look.name));
}
keepSharp(byId("losses"), () => {
  drawLosses(film, byId("losses"));
  marks.drawNotches(byId("losses"));
});
keepSharp(byId("field"), draw);
followAddress((wanted) => visit(wanted, story?.placeAt(wanted)));
