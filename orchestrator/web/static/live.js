// Fetches each panel when it comes into view, and the live ones again when the run has changed.
import { morph, parse, renewNumbers, saysTheSame } from "./morph.js";

const POLL_MS = 1000;
const REST_PER_MS = 3; // of a panel's loading, so that an open page takes little from the games

const { edition: firstEdition, run, command } = document.body.dataset;
const NO_SERVER = `The server does not answer. Run “${command}” again, and this page will go on.`;
const OTHER_RUN = `This port now serves another run. Load the page again to see that one, or stop it and run “${command}”.`;

const liveBox = document.querySelector("#live");
const panels = new WeakMap(); // by their elements
let edition = firstEdition;
let isTouching = false; // after a tap, an element stays hovered although nothing is over it

class OtherRun extends Error {}

async function ask(address) {
  const answer = await fetch(address);
  if (!answer.headers.has("Arena-Run")) throw new Error("A proxy answered in the server's place.");
  if (answer.headers.get("Arena-Run") !== run) throw new OtherRun();
  return answer;
}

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
      if (!target.matches(".retry") || target.closest(".panel") !== element) return;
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
    if (liveBox.checked && this.held) this.show(this.held);
    if (!this.isNear || this.isLoading || !this.isDue) return;
    const [asked, start] = [edition, performance.now()];
    this.isLoading = true;
    try {
      if (this.edition === null) await this.showPreview();
      // The server answers a failure with a message to show in the panel's place.
      const html = await (await ask(this.element.dataset.source)).text();
      if (liveBox.checked || this.edition === null) {
        this.show(html);
        this.element.removeAttribute("aria-busy");
        this.edition = asked;
      }
      this.restsUntil = performance.now() + REST_PER_MS * (performance.now() - start);
    } catch {
      // The next poll says what is wrong, and tries again once the server is back.
    }
    this.isLoading = false;
  }

  /** While the pointer is on the panel or below it, only its numbers change. The rest is held. */
  show(html) {
    const pointed = !isTouching && [...document.querySelectorAll("main :hover")].at(-1);
    const top = this.element.getBoundingClientRect().top;
    this.held =
      this.edition !== null && pointed && top < pointed.getBoundingClientRect().bottom && html;
    if (this.held) renewNumbers(this.element, parse(html), pointed);
    else morph(this.element, parse(html));
    this.isBehind = this.held && !saysTheSame(this.element, parse(html));
    findPanels();
  }

  async showPreview() {
    const { preview } = this.element.dataset;
    const answer = preview && (await ask(preview));
    if (answer?.ok) this.show(await answer.text());
  }
}

function findPanels() {
  return [...document.querySelectorAll(".panel")].map((element) => {
    if (!panels.has(element)) panels.set(element, new Panel(element));
    return panels.get(element);
  });
}

function report(trouble) {
  const banner = document.querySelector("#trouble");
  banner.hidden = !trouble;
  if (banner.textContent !== trouble) banner.textContent = trouble;
}

async function poll() {
  let state;
  try {
    state = await (await ask(new URL("../state", import.meta.url))).json();
  } catch (error) {
    return report(error instanceof OtherRun ? OTHER_RUN : NO_SERVER);
  }
  report(
    state.problem &&
      `The run cannot be read just now, so this page may be out of date. ${state.problem}`,
  );
  edition = state.edition;
  if (liveBox.checked) document.querySelector("#summary").textContent = state.summary;
  document.querySelector("#newer")?.classList.toggle("due", edition !== firstEdition);
  for (const panel of findPanels()) panel.update();
  document.querySelector("#held").hidden =
    !liveBox.checked || !findPanels().some(({ isBehind }) => isBehind);
}

// The boxes keep their ticks from page to page.
function restoreBoxes() {
  for (const box of document.querySelectorAll(".masthead input")) {
    box.checked = sessionStorage.getItem(box.id) !== "false";
    box.onchange = () => sessionStorage.setItem(box.id, box.checked);
  }
}

// A browser may bring a page back whole, as it was left.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  restoreBoxes();
  for (const form of document.forms) form.reset();
});
for (const type of ["pointerdown", "pointermove"]) {
  addEventListener(type, ({ pointerType }) => {
    isTouching = pointerType === "touch";
  });
}
restoreBoxes();
findPanels();
for (;;) {
  await new Promise((resume) => setTimeout(resume, POLL_MS));
  if (!document.hidden) await poll();
}
