// Keeps the tick in the page's address, so that a reload, a bookmark or a link comes back to it.

const PAUSE = 250; // milliseconds; browsers refuse to rewrite an address much more often

let wanted;
let isWaiting = false;

const tickInAddress = () => Number(new URLSearchParams(location.hash.slice(1)).get("tick")) || 0;

export function followAddress(seek) {
  const follow = () => {
    wanted = tickInAddress();
    seek(wanted);
  };
  addEventListener("hashchange", follow);
  follow();
}

/** It adds nothing to the history, so that going back leaves the replay at once. */
export function showInAddress(tick) {
  wanted = tick;
  // In a notebook, the page is about:srcdoc, which has no address to rewrite.
  if (isWaiting || tick === tickInAddress() || location.protocol === "about:") return;
  history.replaceState(null, "", `#tick=${tick}`);
  isWaiting = true;
  setTimeout(() => {
    isWaiting = false;
    showInAddress(wanted);
  }, PAUSE);
}
