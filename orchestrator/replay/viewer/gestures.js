// What a mouse or fingers do on the field and on the graphs.

const isTouch = ({ pointerType }) => pointerType === "touch";
/** How far a click or a tap may move, or miss a piece, in CSS pixels. */
const slackOf = (event) => (isTouch(event) ? 12 : 5);

/** Dragging pans, and a pinch or the wheel zooms. `clicked` gets a place and a slack in pixels. */
export function steerCamera(camera, moved, clicked) {
  const { canvas } = camera;
  const pixel = (event) => [event.offsetX * devicePixelRatio, event.offsetY * devicePixelRatio];
  const held = new Map(); // each pointer's pixel, by its id
  let isClick = false;

  function grip() {
    const [a, b = a] = held.values();
    const middle = [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
    return { middle, spread: Math.hypot(a[0] - b[0], a[1] - b[1]) };
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    held.set(event.pointerId, pixel(event));
    isClick = held.size === 1;
  });
  canvas.addEventListener("pointermove", (event) => {
    const [from, to] = [held.get(event.pointerId), pixel(event)];
    if (!from) return;
    isClick &&= Math.hypot(to[0] - from[0], to[1] - from[1]) <= slackOf(event) * devicePixelRatio;
    if (isClick) return;
    const before = grip();
    held.set(event.pointerId, to);
    const { middle, spread } = grip();
    if (before.spread) camera.magnify(spread / before.spread, before.middle);
    camera.drag(middle[0] - before.middle[0], middle[1] - before.middle[1]);
    moved();
  });
  canvas.addEventListener("pointerup", (event) => {
    const from = held.get(event.pointerId);
    held.delete(event.pointerId);
    if (from && isClick) clicked(camera.toField(...from), slackOf(event) * devicePixelRatio);
  });
  canvas.addEventListener("pointercancel", (event) => held.delete(event.pointerId));
  // A tap can open the card under the finger, where the click that follows must press nothing.
  canvas.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());

  const wheel = (event) => {
    event.preventDefault();
    camera.magnify(2 ** (-event.deltaY / 300), pixel(event));
    moved();
  };
  canvas.addEventListener("wheel", wheel, { passive: false });
}

/** Reports the share of the width that is pointed at. A finger that goes up or down is scrolling. */
export function onScrub(canvas, scrubbed) {
  const report = ({ offsetX }) => scrubbed(offsetX / canvas.clientWidth);
  let start;
  let intent; // "tap", "scrub" or "scroll", while a pointer is down

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    [start, intent] = [event, isTouch(event) ? "tap" : "scrub"];
    if (intent === "scrub") report(event);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (intent === "tap") {
      const [across, down] = ["clientX", "clientY"].map((at) => Math.abs(event[at] - start[at]));
      if (Math.hypot(across, down) > slackOf(event)) intent = across > down ? "scrub" : "scroll";
    }
    if (intent === "scrub") report(event);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (intent === "tap") report(event);
    intent = undefined;
  });
  canvas.addEventListener("pointercancel", () => {
    intent = undefined;
  });
}
