// Python in a worker. Nothing is fetched until it is first asked, and a notice then says how much.

import { Notice } from "./notice.js";

const settings = JSON.parse(document.querySelector("#python-settings script").textContent);
const LONGEST_SILENCE = 90_000; // milliseconds; the worker itself reports a stalled download sooner
const DOWNLOAD_SHARE = 0.9; // of the progress bar; starting takes the rest

export const PYTHON_SIZE = `${Math.round(settings.bytes / 1e6)} MB`;

/** It sends the event "ready" whenever it has started, as after the notice's Try again. */
export class Python extends EventTarget {
  ready = false;
  #worker = null;
  #starting = null;
  #waiting = []; // a { resolve, reject } for each message that has had no reply, oldest first
  #silence = null;
  #fetched = 0;
  #notice = new Notice();

  /** `module` has a function `answer`, which takes a request as JSON and returns JSON. */
  constructor(module) {
    super();
    this.module = module;
  }

  get isLoading() {
    return this.#starting !== null && !this.ready;
  }

  /** Resolve to the reply. Any `buffers` reach `answer` as bytes, after the request. */
  async ask(request, ...buffers) {
    await this.start();
    return this.#send({ request, buffers });
  }

  /** If it cannot start, this fails with a message for the reader. The next call tries again. */
  start() {
    this.#starting ??= this.#load();
    return this.#starting;
  }

  /** End whatever it is doing. It starts afresh when it is next asked. */
  stop(reason = "Python was stopped.") {
    clearTimeout(this.#silence);
    this.#worker?.terminate();
    this.#worker = null;
    this.#starting = null;
    this.ready = false;
    this.#notice.hide();
    for (const { reject } of this.#waiting.splice(0)) reject(new Error(reason));
  }

  async #load() {
    this.#fetched = 0;
    this.#showProgress();
    this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.#worker.onmessage = ({ data }) => this.#receive(data);
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.#fail({ failure: event.message ?? "The download stopped.", inDownload: !event.message });
    };
    const runtime = new URL(`../../${settings.runtime}`, import.meta.url).href;
    await this.#send({ ...settings, runtime, module: this.module });
    clearTimeout(this.#silence);
    this.#notice.hide();
    this.ready = true;
    this.dispatchEvent(new Event("ready"));
  }

  #send(message) {
    return new Promise((resolve, reject) => {
      this.#worker.postMessage(message);
      this.#waiting.push({ resolve, reject });
    });
  }

  #receive(data) {
    if ("fetched" in data) {
      this.#fetched += data.fetched;
      this.#showProgress();
    } else if (!("failure" in data)) {
      this.#waiting.shift().resolve(data.reply);
    } else if (this.ready) {
      this.#waiting.shift().reject(new Error(`Something failed: ${data.failure}`));
    } else {
      this.#fail(data);
    }
  }

  #showProgress() {
    const share = (DOWNLOAD_SHARE * this.#fetched) / settings.bytes;
    this.#notice.showProgress(`This needs Python. Loading it (${PYTHON_SIZE}).`, share);
    clearTimeout(this.#silence);
    const stalled = { failure: "It took too long.", inDownload: true };
    this.#silence = setTimeout(() => this.#fail(stalled), LONGEST_SILENCE);
  }

  #fail({ failure, inDownload }) {
    const message = inDownload
      ? `Python could not be loaded. ${failure} Check your connection, and try again.`
      : `Python could not start (${failure}). Try again, or use a newer browser.`;
    this.stop(message);
    // A new failure shows its own notice, so nobody else needs to hear of it.
    this.#notice.showOffer(message, "Try again", () => this.start().catch(() => {}));
  }
}
