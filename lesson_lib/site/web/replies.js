// Where a figure's replies come from: its recording while that has them, and after that Python.

import { Python } from "./python.js";
import { runName } from "./recording.js";

export const python = new Python("lesson_lib.site.figures");

export class Replies {
  #isLive = false; // whether Python has this figure, in the state that is on screen
  #history = []; // the requests so far, which Python repeats when it takes over

  constructor(name, recording) {
    this.name = name;
    this.recording = recording;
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
    if (this.recording.state === null) return python.ask({ figure: this.name, kind: "wanted" });
    return (await this.recording.reply(this.recording.state)).details;
  }

  async #recorded(request) {
    if (this.#isLive) return null;
    const reply = await this.recording.answer(request);
    // Another figure may have done what a recorded button offers, such as a download.
    const hasButton = reply?.bars.flat().some(({ kind }) => kind === "button");
    if (python.ready && hasButton) return null;
    if (reply && request.kind === "opened") this.#history = [];
    return reply;
  }

  async #fromPython(request) {
    if (!python.ready) return null;
    if (!this.#isLive) {
      const { script, place } = this.recording.first;
      await this.#send({ kind: "made", script, place });
      for (const earlier of this.#history) await this.#send(earlier);
      this.#isLive = true;
      this.recording.state = null;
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
