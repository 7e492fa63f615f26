// A lesson's guesses on its page. form.js marks them, so only long practice needs Python.

import { drawForm } from "./form.js";
import { Store } from "./storage.js";

const store = new Store(true);

/** `figure` is a part of the page, and `posed` is what exercises/guessing/form.py made for it. */
export function drawGuess(figure, { posed }) {
  drawForm(figure, { ...posed, lasting: true }, deal, "Loading Python, to make more problems.");
  const skip = figure.closest(".guess")?.nextElementSibling?.querySelector(":scope.held > .skip");
  if (skip) keepSkip(skip, `pooling-lessons skip ${posed.name}`);
}

function keepSkip(skip, key) {
  skip.open ||= store.get(key) === true;
  skip.addEventListener("toggle", () => store.set(key, skip.open));
}

async function deal(request) {
  const { python } = await import("./exercise_python.js");
  return python.ask({ kind: "deal", ...request });
}
