export const INK = "#1f2933";
export const GREY = "#7b8794"; // shows in both themes

export const byId = (id) => document.getElementById(id);

/** Strings among the children become text nodes, so nothing that a bot wrote is ever parsed. */
export function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

/** Writing the same text again would end the reader's selection of it. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Whether a #rrggbb colour needs a dark halo to be seen on the field. */
export function isLight(colour) {
  const [red, green, blue] = colour.match(/\w\w/g).map((part) => Number.parseInt(part, 16));
  return 0.299 * red + 0.587 * green + 0.114 * blue > 150;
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
  context.strokeStyle = isLight(colour) ? "black" : "white";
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

/** Gives the node a slot's colour, in a shade that suits the theme. */
export function inColour(film, slot, node) {
  node.classList.add("side");
  node.style.setProperty("--slot", film.colours[slot] ?? "currentcolor");
  return node;
}

export const sideName = (film, slot) => inColour(film, slot, element("b", film.sides[slot % 2]));
