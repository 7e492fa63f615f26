// The explorer's own page: one figure, with its state in the address. See site/explorer_figure.py.

import { Figure } from "./figure.js";
import { offerToTryAgain } from "./notice.js";
import { Recording } from "./recording.js";

const ADDRESS_MILLISECONDS = 350; // between changes; Safari allows 100 of them in 30 seconds
const COPIED_MILLISECONDS = 1500;
// Python does not know which cell is selected, or at which step the picture is paused.
const SELECTED = /&selected=([^&[]+)(?:\[|%5B)(-?\d+)(?:,|%2C)(-?\d+)(?:]|%5D)/i;
const STEP = /&step=(\d+)/;

const find = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];

/** On a phone, only the first card is above the picture. */
function arrange({ bars }) {
  const controls = bars.flat();
  const isMain = (control) => {
    const { kind, key } = control;
    const setsPooling = ["switch", "slider"].includes(kind) || ["adaptive", "pad by"].includes(key);
    return (setsPooling && bars[0].includes(control)) || kind === "button" || key === "gradient";
  };
  return [
    [find("#sliders .controls"), controls.filter(isMain)],
    [find("#others .controls"), controls.filter((control) => !isMain(control))],
  ];
}

class Explorer extends Figure {
  address = ""; // of the picture on screen, without its selection and its step
  selected = [];
  step = null;
  #replyAddress = null;
  #refusal = { message: "", key: null };
  #refusalNote = find("#refusal"); // kept here, since new controls take it off the page
  #wanted = {}; // the `selected` cell and the `step` of the address that is being opened
  #writing = null;

  constructor(recording) {
    super("explorer", recording, find("#picture"), arrange);
    this.canvas.onPause = (step) => {
      this.step = step;
      this.#writeAddressSoon();
    };
  }

  /** Show nothing until the address has its own picture. */
  open() {
    const given = (location.hash || location.search).replace(/^[#?]/, "");
    const [, name, ...cell] = given.match(SELECTED) ?? [];
    const [, step] = given.match(STEP) ?? [];
    this.#wanted = { selected: name && [decodeURIComponent(name), ...cell.map(Number)], step };
    document.documentElement.dataset.opening = "";
    this.waiting.splice(1); // the first may be on its way
    this.ask("opened", given.replace(SELECTED, "").replace(STEP, ""));
  }

  get link() {
    const [name, ...cell] = this.selected;
    const pieces = [this.address || this.#replyAddress];
    if (name) pieces.push(`selected=${encodeURIComponent(name)}[${cell}]`);
    if (this.step !== null) pieces.push(`step=${this.step + 1}`);
    return new URL(`${location.pathname}#${pieces.join("&")}`, location).href;
  }

  hear(what, value) {
    super.hear(what, value);
    if (what !== "pinned") return;
    this.selected = value;
    this.#writeAddressSoon();
  }

  show(reply, request) {
    const kind = request?.kind;
    // The network goes on with its work by itself, and that should not take a refusal away.
    if (reply.message || !["picked", "resumed"].includes(kind)) {
      this.#refusal = { message: reply.message, key: kind === "moved" ? request.value[0] : null };
    }
    if (kind === "opened" && !this.#isOpening) delete document.documentElement.dataset.opening;
    if (kind === "opened" || kind === "tab") this.#release();
    document.body.dataset.tab = reply.tab;
    super.show({ ...reply, message: this.#refusal.message }, request);
    for (const tab of all(".tabs button")) {
      tab.setAttribute("aria-pressed", tab.value === reply.tab);
    }

    this.step = null;
    if (kind === "opened") this.address = request.value;
    else if (kind && reply.address !== this.#replyAddress) this.address = reply.address;
    this.#replyAddress = reply.address;
    if (kind === "opened") this.#select(this.#wanted);
    else if (kind) this.#writeAddressSoon();
    this.#nameSight();
    this.#placeRefusal(kind);
  }

  warn(message) {
    super.warn(message);
    const hasFailed = message && "opening" in document.documentElement.dataset;
    find("#opening-note").textContent = hasFailed ? message : "Loading the view of this link.";
  }

  get #isOpening() {
    return this.waiting.some(({ kind }) => kind === "opened");
  }

  #release() {
    this.cursor = null;
    this.selected = [];
    Object.assign(this.canvas, { cursor: null, pinned: false });
  }

  #select({ selected, step }) {
    const { canvas } = this;
    if (selected && canvas.stage.position(selected) >= 0) {
      canvas.cursor = selected;
      canvas.pin(true);
      canvas.moveTo(selected, false);
    }
    if (step > 0) canvas.player.choose(step - 1);
  }

  #writeAddressSoon() {
    this.#writing ??= setTimeout(() => {
      this.#writing = null;
      const isOnScreen = !("opening" in document.documentElement.dataset);
      const hasNews = this.address || this.selected.length || this.step !== null || location.hash;
      if (isOnScreen && hasNews) history.replaceState(null, "", this.link);
    }, ADDRESS_MILLISECONDS);
  }

  #nameSight() {
    const links = all("#sights a");
    const current = links.find((link) => link.getAttribute("href") === `#${this.address}`);
    for (const link of links) link.setAttribute("aria-current", link === current);
    find("#sight").textContent = current?.title ?? "";
  }

  /** A refusal goes below the control that was refused. */
  #placeRefusal(kind) {
    const { message, key } = this.#refusal;
    const row = message && this.controls.nodeOf(key);
    const note = this.#refusalNote;
    note.textContent = row ? message : "";
    (row || find("#sight")).after(note);
    if (row) this.canvas.warn("");
    if (message && !["picked", "resumed"].includes(kind)) {
      (row ? note : this.canvas.words.alert).scrollIntoView({ block: "nearest" });
    }
  }
}

async function copyLink(link, button) {
  if (link.includes("=upload")) {
    prompt("A link cannot hold your photo, so send the photo with it.", link);
    return;
  }
  try {
    await navigator.clipboard.writeText(link);
  } catch {
    prompt("Copy this link.", link); // a plain http host, or a frame, may have no clipboard
    return;
  }
  button.textContent = "Copied";
  setTimeout(() => button.replaceChildren("Copy link"), COPIED_MILLISECONDS);
}

async function loadRecording() {
  try {
    return await Recording.load(find("#picture").dataset.file);
  } catch (error) {
    await offerToTryAgain(error);
    return loadRecording();
  }
}

const recording = await loadRecording();
const figure = new Explorer(recording);

for (const tab of all(".tabs button")) tab.onclick = () => figure.ask("tab", tab.value);
find("#share").onclick = () => copyLink(figure.link, find("#share"));
find("#save").onclick = async () => {
  const { savePicture } = await import("./snapshot.js");
  await savePicture(figure.canvas, "pooling.png");
};
// "hashchange" comes a moment later, when a waiting write may have put the old address back.
addEventListener("popstate", () => figure.open());
addEventListener("hashchange", () => {
  for (const scroller of [window, find("#picture")]) scroller.scrollTo({ top: 0 });
});

if (location.hash || location.search) figure.open();
else figure.show(await recording.opening());
