// A figure's replies, recorded when the site was built. site/recorder.py describes the questions.

import { download } from "./download.js";

/** Each file is fetched once, unless that fails. */
function remembered(read) {
  const known = new Map();
  return (name) => {
    if (!known.has(name)) {
      const reading = download(new URL(`../${name}`, import.meta.url)).then(read);
      reading.catch(() => known.delete(name));
      known.set(name, reading);
    }
    return known.get(name);
  };
}

export const readData = remembered((file) => {
  const text = file.stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(text).json();
});

const readImage = remembered(
  (file) =>
    new Promise((resolve) => {
      const reader = new FileReader();
      reader.onload = () => resolve(reader.result);
      reader.readAsDataURL(new Blob([file], { type: "image/webp" }));
    }),
);

/** The same reply with its images inside it, as Python sends them. */
export async function withImages(reply) {
  const read = async ([part, name]) => [part, await readImage(name)];
  const images = await Promise.all(Object.entries(reply.images ?? {}).map(read));
  return { ...reply, images: Object.fromEntries(images) };
}

/** Of several requests in a row with one name, only the last counts. Some have no name. */
export function runName({ kind, value }) {
  const hasName = kind === "picked" || (kind === "moved" && value[1] !== null);
  return hasName ? `${kind} ${value[0]}` : "";
}

export class Recording {
  state = 0; // the one that the last answered request led to; null if Python answered it
  #runStart = null; // the `name` of the latest run of requests, and the `state` before it

  static async load(name) {
    return new Recording(await readData(name));
  }

  constructor(first) {
    this.first = first;
    const entries = first.answers.map(([question, state]) => [JSON.stringify(question), state]);
    this.answers = new Map(entries);
  }

  /** The reply with which the figure starts. */
  opening() {
    return withImages(this.first.replies[0]);
  }

  /** The reply to a request, or null if it was not recorded. */
  async answer(request) {
    const questions = await this.#questions(request);
    const states = questions.map((question) => this.answers.get(JSON.stringify(question)));
    const state = states.find((found) => found !== undefined);
    if (state === undefined) return null;
    const reply = await withImages(await this.reply(state));
    const name = runName(request);
    if (!name || name !== this.#runStart?.name) this.#runStart = { name, state: this.state };
    this.state = state;
    return reply;
  }

  async reply(state) {
    const { replies, files } = this.first;
    if (state < replies.length) return replies[state];
    let place = state - replies.length;
    for (const [name, count] of files) {
      if (place < count) return (await readData(name))[place];
      place -= count;
    }
  }

  async #questions(request) {
    const { kind, value } = request;
    if (kind === "opened") return [[kind, value]];
    if (this.state === null) return [];
    const questions = [["after", this.state, kind, value]];
    const name = runName(request);
    if (name && name === this.#runStart?.name) {
      questions.push(["after", this.#runStart.state, kind, value]);
    }
    if (name && kind === "moved") {
      const [key, moved] = value;
      const controls = (await this.reply(this.state)).bars.flat();
      const values = controls.map((control) => (control.key === key ? moved : control.value));
      questions.push(["settings", this.first.contexts[this.state], ...values]);
    }
    return questions;
  }
}
