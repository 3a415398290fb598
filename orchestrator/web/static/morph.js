// Brings a part of the page up to date: all of it, or only its numbers.

const READERS_OWN = ["open", "aria-sort", "tabindex"]; // attributes
const KEPT = ".panel, .example"; // a panel looks after itself, and a traceback may be being read
const LINES = "td, p, li, dd, summary, h2, h3";

const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? node.dataset?.source}`;

/** Each child of `model` with its counterpart in `parent`, if it has one. */
function pairs(parent, model) {
  const spare = Map.groupBy(parent.childNodes, keyOf);
  return [...model.childNodes].map((next) => [spare.get(keyOf(next))?.shift(), next]);
}

export function parse(html) {
  return Object.assign(document.createElement("template"), { innerHTML: html }).content;
}

/** Gives `element` the content of `model`, and keeps the focus, scrolling and open details. */
export function morph(element, model) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  morphChildren(element, model);
  dispatchEvent(new Event("morphed"));
  focused?.focus({ preventScroll: true }); // a row that moves loses it
}

function morphChildren(parent, model) {
  const wanted = pairs(parent, model).map(([node, next]) => {
    if (!node || node.isEqualNode(next)) return node ?? next;
    if (!(node instanceof Element) || node.matches("svg")) return next;
    if (!(node.matches(KEPT) && next.matches(KEPT))) morphElement(node, next);
    return node;
  });
  const staying = new Set(wanted);
  for (const node of [...parent.childNodes]) if (!staying.has(node)) node.remove();
  let place = parent.firstChild;
  for (const node of wanted) {
    if (node === place) place = node.nextSibling;
    else parent.insertBefore(node, place);
  }
}

function morphElement(element, model) {
  for (const name of new Set([...element.getAttributeNames(), ...model.getAttributeNames()])) {
    const value = model.getAttribute(name);
    if (READERS_OWN.includes(name) || value === element.getAttribute(name)) continue;
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  morphChildren(element, model);
}

/** Changes numbers, but no row, word or link, and nothing that would move the element `fixed`. */
export function renewNumbers(element, model, fixed) {
  const placeOf = () => JSON.stringify(fixed.getBoundingClientRect());
  const place = placeOf();
  const changes = pairs(element, model).flatMap(([part, next]) => [...newNumbers(part, next)]);
  const apply = (lines) => {
    const undoing = lines.flat().map(([node]) => [node, node.data]);
    for (const [node, text] of lines.flat()) node.data = text;
    if (placeOf() === place) return;
    for (const [node, text] of undoing) node.data = text;
    // Few lines are to blame, and halving finds them with few layouts.
    const half = lines.length >> 1;
    if (half) for (const some of [lines.slice(0, half), lines.slice(half)]) apply(some);
  };
  const lineOf = ([{ parentElement }]) => parentElement.closest("tr") ?? parentElement;
  apply([...Map.groupBy(changes, lineOf).values()]);
}

export function saysTheSame(element, model) {
  const [shown, wanted] = [element.cloneNode(true), model].map((part) => {
    for (const kept of part.querySelectorAll(KEPT)) kept.remove();
    return part.textContent;
  });
  return shown === wanted;
}

function* newNumbers(node, model) {
  if (!(node instanceof Element) || node.matches(`${KEPT}, svg, pre`)) return;
  if (node.matches(LINES) && !isAlike(node, model)) return;
  for (const [child, next] of pairs(node, model)) {
    if (child instanceof Text && child.data !== next.data && node.closest(LINES)) {
      yield [child, next.data];
    } else yield* newNumbers(child, next);
  }
}

/** A digit within a name, as in "mine-3", is no number. In a cell, all text counts as one. */
function isAlike(line, model) {
  const numbers = line.matches("td") ? /(?<=>)[^<]*/g : /(?<![\w=-])(&[lg]t;|[-+])?[\d,.]+/g;
  const [before, after] = [line, model].map((it) => `>${it.innerHTML}`.replaceAll(numbers, ""));
  return before === after;
}
