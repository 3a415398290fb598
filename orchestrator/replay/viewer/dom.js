export const INK = "#1f2933";

export const byId = (id) => document.getElementById(id);

/** Strings among the children become text nodes, so nothing that a bot wrote is ever parsed. */
export function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

export function blankCanvas(width, height) {
  return Object.assign(element("canvas"), { width, height });
}

/** Keeps the canvas at the screen's resolution. Resizing clears it, so `resized` must redraw. */
export function keepSharp(canvas, resized) {
  new ResizeObserver(() => {
    canvas.width = Math.max(1, Math.round(canvas.clientWidth * devicePixelRatio));
    canvas.height = Math.max(1, Math.round(canvas.clientHeight * devicePixelRatio));
    resized();
  }).observe(canvas);
}

/** Writes on the field, centred on a pixel, with a halo that keeps it legible on any ground. */
export function writeLabel(context, text, colour, [x, y]) {
  context.save();
  context.font = `600 ${12 * devicePixelRatio}px system-ui, sans-serif`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.lineJoin = "round";
  context.lineWidth = 3 * devicePixelRatio;
  context.strokeStyle = "white";
  context.fillStyle = colour;
  context.setLineDash([]);
  // A label whose place is in view is moved inwards until all of it is.
  const { width } = context.canvas;
  const half = Math.min(context.measureText(text).width + context.lineWidth, width) / 2;
  const middle = x < 0 || x > width ? x : Math.min(Math.max(x, half), width - half);
  context.strokeText(text, middle, y, width);
  context.fillText(text, middle, y, width);
  context.restore();
}

/** A line in a list of moments. It goes there when it is pressed. */
export function momentButton(time, words, visit) {
  const button = element("button", element("time", time), element("span", ...words));
  button.type = "button";
  button.addEventListener("click", visit);
  return button;
}

export function sideName(film, slot) {
  const name = element("b", film.sides[slot % 2]);
  name.style.color = film.colours[slot];
  return name;
}
