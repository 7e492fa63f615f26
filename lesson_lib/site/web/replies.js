// Where a figure's replies come from: its recording while that has them, and after that Python.

import { Python } from "./python.js";
import { Recording, runName } from "./recording.js";

export const python = new Python("lesson_lib.site.figures");

export class Replies {
  #isLive = false; // whether Python has this figure, in the state that is on screen
  #history = []; // the requests so far, which Python repeats when it takes over
  #recording = null;

  /** `opening` is what site/openings.py made. */
  constructor(name, opening) {
    this.name = name;
    this.opening = opening;
  }

  /** The reply to a request, or null if it needs Python and that has not started. */
  async answer(request) {
    this.#isLive &&= python.ready;
    const reply = (await this.#recorded(request)) ?? (await this.#fromPython(request));
    if (reply) this.#remember(request);
    return reply;
  }

  /** Every cell's sentences and the steps, for the latest reply. */
  async details() {
    if (this.#isLive) return python.ask({ figure: this.name, kind: "wanted" });
    const recording = await this.loadRecording();
    return (await recording.reply(recording.state ?? 0)).details;
  }

  async loadRecording() {
    const loaded = this.#recording ?? (await Recording.load(this.opening.recording));
    this.#recording ??= loaded; // another call may have finished meanwhile
    return this.#recording;
  }

  async #recorded(request) {
    if (this.#isLive) return null;
    const recording = await this.loadRecording();
    // Another figure's slow work, such as a download, may have changed what this one can show.
    if (python.ready && recording.first.doesSlowWork) return null;
    const reply = await recording.answer(request);
    if (reply && request.kind === "opened") this.#history = [];
    return reply;
  }

  async #fromPython(request) {
    if (!python.ready) return null;
    if (!this.#isLive) {
      const { script, place } = this.opening;
      await this.#send({ kind: "made", script, place });
      for (const earlier of this.#history) await this.#send(earlier);
      this.#isLive = true;
      this.#recording.state = null;
    }
    return this.#send(request);
  }

  #send({ buffers = [], ...request }) {
    return python.ask({ figure: this.name, ...request }, ...buffers);
  }

  #remember(request) {
    const name = runName(request);
    const last = this.#history.at(-1);
    if (name && last && name === runName(last)) this.#history.pop();
    this.#history.push(request);
  }
}
