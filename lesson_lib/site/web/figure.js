// An app on a page: its canvas and its controls. Its other half is site/figures.py.

import { Canvas } from "./canvas.js";
import { Controls } from "./controls.js";
import { Notice, offerToTryAgain } from "./notice.js";
import { PYTHON_SIZE } from "./python.js";
import { runName } from "./recording.js";
import { python, Replies } from "./replies.js";

const REST = 400; // milliseconds; a slider may only be passing over a state that needs Python
const offer = new Notice();

/** Whether a request that has had no reply is needless, now that a later one has come. */
function replaces(later, earlier) {
  const name = runName(later);
  return later.kind === "opened" || (name !== "" && name === runName(earlier));
}

export class Figure {
  cursor = null;
  waiting = []; // requests that have had no reply, oldest first
  #inHand = null; // the one whose reply is on its way
  #setAside = []; // requests that failed, or were not worth a download, until the reader asks again
  #shown = null;
  #number = 0; // of the scene on screen
  #wantsDetails = false;
  #isWorking = false;
  #resting = null;

  /** `arrange(reply)` gives [box, controls] pairs, to say where each control goes. */
  constructor(name, recording, parent, arrange) {
    Object.assign(this, { parent, arrange });
    this.replies = new Replies(name, recording);
    this.controls = new Controls((key, value, ...buffers) => {
      this.ask("moved", [key, value], buffers);
    });
    this.canvas = new Canvas(parent, (what, value) => this.hear(what, value));
    python.addEventListener("ready", () => this.#askAgain());
  }

  hear(what, value) {
    if (what === "cursor") this.cursor = value;
    if (["edited", "picked", "resumed"].includes(what)) this.ask(what, value);
    if (what === "wanted") {
      this.#wantsDetails = true;
      this.#work();
    }
  }

  /** A request replaces the last one of the same control, so that a fast drag keeps up. */
  ask(kind, value, buffers = []) {
    const cursor = kind === "picked" ? value : this.cursor;
    const request = { kind, value: kind === "resumed" ? null : value, cursor, buffers };
    const last = this.waiting.at(-1);
    if (last && last !== this.#inHand && replaces(request, last)) this.waiting.pop();
    this.waiting.push(request);
    this.#setAside = [];
    this.#work();
  }

  /** `request` is what it answers. The figure's first picture has none. */
  show(reply, request) {
    this.#shown = reply;
    this.#showControls();
    this.#number += 1;
    this.#wantsDetails = false;
    const afterPick = ["picked", "resumed"].includes(request?.kind);
    const scene = { ...JSON.parse(reply.scene), number: this.#number, afterPick };
    this.canvas.show(scene, (index) => reply.images[index]);
    if (reply.details) this.#addDetails(reply.details);
    this.warn(reply.message);
    if (request?.buffers.length && !reply.message) this.#bringIntoView();
  }

  warn(message) {
    this.canvas.warn(message);
  }

  #showControls() {
    const moves = this.waiting.filter(({ kind }) => kind === "moved");
    const ahead = new Set(moves.map(({ value }) => value[0]));
    for (const [box, controls] of this.#shown ? this.arrange(this.#shown) : []) {
      this.controls.show(box, controls, ahead);
    }
  }

  #addDetails(details) {
    this.canvas.addDetails({ ...JSON.parse(details), number: this.#number });
  }

  /** On a phone, the button that takes a photo can be a whole screen away from the picture. */
  #bringIntoView() {
    const { top } = this.canvas.root.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) this.canvas.root.scrollIntoView({ block: "start" });
  }

  async #work() {
    clearTimeout(this.#resting);
    this.#markBusy();
    if (this.#isWorking) return;
    this.#isWorking = true;
    try {
      while (await this.#takeTurn()) this.#markBusy();
    } catch (error) {
      this.#giveUp(error);
    }
    this.#inHand = null;
    this.#isWorking = false;
    this.#markBusy();
  }

  /** Get one reply. Return whether there may be more to do now. */
  async #takeTurn() {
    const [request] = this.waiting;
    if (!request) return this.#getDetails();
    this.#inHand = request;
    const reply = await this.replies.answer(request);
    const [, next] = this.waiting;
    if (reply) {
      this.waiting.shift();
      this.show(reply, request);
    } else if (next && replaces(next, request)) {
      this.waiting.shift();
    } else if (["picked", "resumed"].includes(request.kind) && !python.isLoading) {
      this.#setAside = [this.waiting.shift()];
      this.#offerPython();
    } else {
      this.#resting = setTimeout(() => this.#startPython(), REST);
      return false;
    }
    return true;
  }

  async #getDetails() {
    if (!this.#wantsDetails) return false;
    this.#wantsDetails = false;
    this.#addDetails(await this.replies.details());
    return true;
  }

  /** A finger that scrolls, or a mouse that passes, should not start a large download. */
  #offerPython() {
    if (offer.root || offer.wasClosed) return;
    const words = `To look at another place in this picture, load Python (${PYTHON_SIZE}).`;
    offer.showOffer(words, "Load Python", () => this.#startPython());
  }

  /** The event "ready" goes on with the work. */
  #startPython() {
    offer.hide();
    python.start().catch((error) => this.#giveUp(error));
  }

  /** Put the controls back to the picture, and say why. */
  #giveUp(error) {
    if (this.waiting.length) this.#setAside = this.waiting.splice(0);
    this.#showControls();
    this.#markBusy();
    this.warn(error.message);
    if (error.name !== "DownloadError") return; // Python has its own offer to try again
    offerToTryAgain(error).then(() => this.#askAgain());
  }

  #askAgain() {
    this.waiting.push(...this.#setAside.splice(0));
    this.#work();
  }

  /** The picture is behind its controls. Slow work shows its own progress. */
  #markBusy() {
    const isBehind = this.waiting.some(({ kind }) => kind !== "resumed");
    this.parent.setAttribute("aria-busy", isBehind);
  }
}
