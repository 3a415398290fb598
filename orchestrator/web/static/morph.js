/** Gives `element` the content in `html`, and keeps the focus, scrolling and open details. */
export function morph(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  const address = focused?.getAttribute("href");
  morphChildren(element, template.content);
  // A link may have moved to another row, and Enter must still lead where it did.
  if (address && !(focused.isConnected && focused.getAttribute("href") === address)) {
    element.querySelector(`[href="${CSS.escape(address)}"]`)?.focus({ preventScroll: true });
  }
}

function morphChildren(parent, model) {
  const [present, wanted] = [[...parent.childNodes], [...model.childNodes]];
  for (const extra of present.slice(wanted.length)) extra.remove();
  wanted.forEach((next, index) => {
    const node = present[index];
    if (!node) parent.append(next);
    else if (node.isEqualNode(next)) return;
    else if (node instanceof Element && node.nodeName === next.nodeName) morphElement(node, next);
    else node.replaceWith(next);
  });
}

function morphElement(element, model) {
  const names = new Set([...element.getAttributeNames(), ...model.getAttributeNames()]);
  names.delete("open"); // it is the reader's choice
  for (const name of names) {
    const value = model.getAttribute(name);
    if (value === null) element.removeAttribute(name);
    else if (value !== element.getAttribute(name)) element.setAttribute(name, value);
  }
  morphChildren(element, model);
}
