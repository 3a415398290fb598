// Fetches each panel when it comes into view, and the live ones again when the run has changed.
import { morph } from "./morph.js";

const POLL_MS = 1000;
const REST_PER_MS = 3; // of a panel's loading, so that an open page takes little from the games
const NO_SERVER =
  "The server does not answer. Run “orchestrate web” again, and this page will go on.";

const liveBox = document.querySelector("#live input");
const firstEdition = document.body.dataset.edition;
let edition = firstEdition;

class Panel {
  constructor(element) {
    this.element = element;
    this.edition = element.hasAttribute("aria-busy") ? null : edition; // of what it shows
    this.restsUntil = 0;
    const watch = (entries) => {
      this.isNear = entries.at(-1).isIntersecting;
      this.update();
    };
    new IntersectionObserver(watch, { rootMargin: "300px" }).observe(element);
    element.addEventListener("click", ({ target }) => {
      if (!target.matches(".retry")) return;
      target.textContent = "Trying…";
      this.edition = null;
      this.update();
    });
  }

  get isDue() {
    if (this.edition === null) return true;
    const follows = liveBox.checked && "live" in this.element.dataset;
    return follows && this.edition !== edition && performance.now() > this.restsUntil;
  }

  async update() {
    if (!this.isNear || this.isLoading || !this.isDue) return;
    const [asked, start] = [edition, performance.now()];
    this.isLoading = true;
    try {
      if (this.edition === null) await this.showPreview();
      // The server answers a failure with a message to show in the panel's place.
      const html = await (await fetch(this.element.dataset.source)).text();
      if (liveBox.checked || this.edition === null) {
        morph(this.element, html);
        this.element.removeAttribute("aria-busy");
        this.edition = asked;
      }
      this.restsUntil = performance.now() + REST_PER_MS * (performance.now() - start);
    } catch {
      // The next poll says that the server is gone, and tries again once it is back.
    }
    this.isLoading = false;
  }

  async showPreview() {
    const { preview } = this.element.dataset;
    const answer = preview && (await fetch(preview));
    if (answer?.ok) morph(this.element, await answer.text());
  }
}

function report(trouble) {
  const banner = document.querySelector("#trouble");
  banner.hidden = !trouble;
  if (banner.textContent !== trouble) banner.textContent = trouble;
}

async function poll() {
  let state;
  try {
    state = await (await fetch("/state")).json();
  } catch {
    return report(NO_SERVER);
  }
  report(
    state.problem &&
      `The run cannot be read just now, so this page may be out of date. ${state.problem}`,
  );
  edition = state.edition;
  if (liveBox.checked) document.querySelector("#summary").textContent = state.summary;
  document.querySelector("#newer")?.toggleAttribute("hidden", edition === firstEdition);
  for (const panel of panels) panel.update();
}

const panels = [...document.querySelectorAll(".panel")].map((element) => new Panel(element));
for (;;) {
  await new Promise((resume) => setTimeout(resume, POLL_MS));
  if (!document.hidden) await poll();
}
