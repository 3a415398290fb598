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
