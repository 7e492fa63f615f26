// A lesson's guess, or endless practice. The browser keeps all that is typed and checked, so that
// it outlives a reload, a restart of the kernel, and another run of the code cell.

import { make } from "./answer_fields.js";
import { button, markingOf, QuestionCard } from "./question_card.js";
import { Store } from "./storage.js";

const NO_KERNEL = "Waiting for Python. If the kernel has restarted, run this code cell again.";
const PATIENCE = 1500; // milliseconds before that is said

/**
 * Draw what form.py posed, and return a function to call when it is removed.
 * `deal(request)` is a promise of more problems for practice. `waiting` is said if it is slow.
 */
export function drawForm(parent, posed, deal, waiting) {
  const store = new Store(posed.lasting);
  const restore = posed.problems
    ? drawPractice(parent, posed, store, deal, waiting)
    : drawGuess(parent, posed, store);
  restore();
  return store.watch(posed.memory, restore);
}

/** A record is {entries}, and once it is checked, {entries, marks, still}. */
function drawGuess(parent, { question, memory, anyWording }, store) {
  const hide = button("Hide the answer", "pg-quiet", () => {
    card.show(question);
    remember();
  });
  const card = new QuestionCard(parent, "Check my guess", hide, remember);
  card.heading.textContent = "Predict";

  function remember() {
    const { entries, marks } = card;
    if (!marks) return store.set(memory, { entries });
    // JupyterLite shows `still` in a reopened notebook, before its code cells have run.
    const guess = make("p", {}, `Your guess: ${entries.join(", ")}`).outerHTML;
    const still = question.ask + question.given + guess + card.reply.innerHTML;
    store.set(memory, { entries, marks, still });
  }

  /** A guess from before the question was reworded counts if it still gets the same marks. */
  function earlierGuess() {
    if (!anyWording) return undefined;
    const records = store.keysStartingWith(anyWording).map((key) => store.get(key));
    return records.find((kept) => {
      const marking = kept?.marks && markingOf(question, kept.entries);
      return marking && marking.marks.join() === kept.marks.join();
    });
  }

  return () => {
    const kept = store.get(memory) ?? earlierGuess();
    card.show(question, kept?.entries, Boolean(kept?.marks));
  };
}

/** A record is {finished, solved, question, entries, marks}. The first two count problems. */
function drawPractice(parent, posed, store, deal, waiting) {
  const next = button("Next problem", "pg-main", () => {
    const wasRight = card.marks.every(Boolean);
    pose({ finished: score.finished + 1, solved: wasRight ? score.solved + 1 : score.solved });
  });
  const startAgain = button("Start again", "pg-quiet", () => pose({ finished: 0, solved: 0 }));
  const card = new QuestionCard(parent, "Check my answer", next, remember);
  card.note.before(startAgain);
  let score;
  let dealt = posed;

  function remember() {
    const { question, entries, marks } = card;
    store.set(posed.memory, { ...score, question, entries, marks });
  }

  function show({ finished, solved, question, entries, marks }) {
    score = { finished, solved };
    const soFar = finished > 0 ? ` (${solved} of ${finished} right so far)` : "";
    card.heading.textContent = `Problem ${finished + 1}${soFar}`;
    startAgain.hidden = finished === 0;
    card.show(question, entries, Boolean(marks));
  }

  async function pose({ finished, solved }) {
    if (!dealt.problems[finished - dealt.first]) {
      const slow = setTimeout(() => card.note.replaceChildren(waiting), PATIENCE);
      try {
        dealt = await deal({ kinds: posed.kinds, seed: posed.seed, first: finished });
      } catch (failure) {
        card.note.textContent = failure.message;
        return;
      } finally {
        clearTimeout(slow);
      }
    }
    show({ finished, solved, question: dealt.problems[finished - dealt.first] });
    remember();
  }

  return () => {
    const kept = store.get(posed.memory);
    show(kept?.question ? kept : { finished: 0, solved: 0, question: dealt.problems[0] });
  };
}

/** For a notebook, whose other half is notebook.py. */
function render({ model, el }) {
  let dealt;
  model.on("change:posed", () => dealt?.(model.get("posed")));
  const deal = (request) =>
    new Promise((resolve) => {
      dealt = resolve;
      const posed = model.get("posed");
      if (posed.first === request.first)
        resolve(posed); // the trait would not change
      else model.send(request);
    });
  return drawForm(el, model.get("posed"), deal, NO_KERNEL);
}

export default { render };
