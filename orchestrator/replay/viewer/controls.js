// Connects the buttons and the keys to their actions.
import { byId } from "dom";

/** Whether the control that has the focus has a use of its own for this key. */
function isTaken({ target, key }) {
  if (target.matches("select"))
    return [" ", "Home", "End", "ArrowLeft", "ArrowRight"].includes(key);
  return key === " " && target.matches("button, summary, [type=checkbox]");
}

/** `buttons` go by id, and `keys` by their names in lower case. `changed` follows every action. */
export function connectControls(buttons, keys, changed) {
  for (const [id, action] of Object.entries(buttons)) byId(id)?.addEventListener("click", action);

  // A control that was used with a pointer gives the focus up, so that Space still plays.
  let isPointing = false;
  addEventListener("pointerdown", () => {
    isPointing = true;
  });
  addEventListener("click", ({ target }) => {
    if (isPointing) target.closest("button, summary, [type=checkbox]")?.blur();
    changed();
  });
  addEventListener("change", ({ target }) => isPointing && target.blur());

  addEventListener("keydown", (event) => {
    isPointing = false;
    const action = keys[event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || isTaken(event)) return;
    event.preventDefault();
    action(event);
    changed();
  });
}
