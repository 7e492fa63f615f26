// An exercise in the page: an editor, with Check, Hint and Solution. Only Check needs Python.

import { make } from "./answer_fields.js";
import {
  ANSWERS,
  fetchNotebook,
  isCellOf,
  keptAnswers,
  sourceOf,
  store,
  versionOf,
  withAnswers,
} from "./answers.js";
import { CodeEditor } from "./code_editor.js";
import { python } from "./exercise_python.js";
import { button } from "./question_card.js";

const KEYS = "Shift+Enter checks. Esc and then Tab leaves the editor.";
const NOT_SAVED = "This browser cannot save your work. Download it before you leave the page.";
const STOPPED = "Stopped. Your code is unchanged. Look for a loop that never ends.";

let notebook; // the lesson's, whose earlier code cells an answer may use

export class Exercise {
  hintsShown = 0;
  isChecking = false;

  /** `card` holds the data that site/exercise_cards.py made. */
  constructor(card) {
    this.about = JSON.parse(card.querySelector("script").textContent);
    this.key = ANSWERS + this.about.name;
    this.record = this.keptRecord();
    this.build(card);
    this.show();
    store.watch(this.key, () => {
      this.record = this.keptRecord();
      this.show();
    });
  }

  keptRecord() {
    const { name, lesson, call, starter } = this.about;
    return { code: starter, changedAt: 0, others: [], ...store.get(this.key), name, lesson, call };
  }

  build(card) {
    const editorBox = make("div", { className: "editor" });
    this.editor = new CodeEditor(editorBox, {
      code: this.record.code,
      label: `Your code for ${this.about.name}. ${KEYS}`,
      changed: () => this.noteEdit(),
      submit: () => this.check(),
    });
    this.checkButton = button("Check", "pg-main", () => this.checkOrStop());
    this.hintButton = button("Hint", "pg-quiet", () => this.showNextHint());
    this.solutionButton = button("Solution", "pg-quiet", () => this.toggleSolution());
    this.solutionButton.ariaExpanded = false;
    this.otherButton = button("Your other version", "pg-quiet", () => this.showOtherVersion());
    const buttons = [this.checkButton, this.hintButton, this.solutionButton, this.otherButton];
    const keys = make("small", { className: "keys", ariaHidden: true }, KEYS);
    this.status = make("div", { className: "status", role: "status" });
    this.result = make("div", { className: "result", ariaLive: "polite" });
    this.hints = make("div", { className: "hints", ariaLive: "polite" });
    this.solution = make("div", { className: "solution", innerHTML: this.about.solution });
    this.solution.hidden = true;
    const actions = make("div", { className: "pg-actions" }, ...buttons, keys);
    const parts = [editorBox, actions, this.status, this.result, this.hints, this.solution];
    card.querySelector(".starter").replaceWith(...parts);
  }

  show() {
    const { code, result, others } = this.record;
    this.editor.code = code;
    this.otherButton.hidden = others.length === 0;
    this.result.innerHTML = result?.html ?? "";
    if (result?.printed) this.result.prepend(make("pre", { className: "output" }, result.printed));
    if (result?.passed) {
      const download = make("a", { href: "#work" }, "download your work");
      this.result.append(make("p", {}, "Compare it with our solution, or ", download, "."));
    } else if (result?.edit) {
      this.result.append(make("p", {}, "Try to correct it. Hint shows how."));
    }
    this.showHints();
    this.showStatus();
  }

  showStatus() {
    const { code, result } = this.record;
    const isOutdated = Boolean(result) && result.code !== code;
    this.result.classList.toggle("outdated", isOutdated);
    if (this.isChecking) return;
    if (this.isUnsaved) this.status.textContent = NOT_SAVED;
    else this.status.textContent = isOutdated ? "Your code has changed since this check." : "";
  }

  save(changes) {
    Object.assign(this.record, changes);
    this.isUnsaved = !store.set(this.key, this.record);
  }

  noteEdit() {
    if (this.editor.code === this.record.code) return; // `show` put it there
    this.save({ code: this.editor.code, changedAt: Date.now() });
    this.showStatus();
  }

  checkOrStop() {
    if (this.isChecking) this.stop();
    else this.check();
  }

  async check() {
    if (this.isChecking) return;
    navigator.storage?.persist?.(); // or the browser may delete the work. Plain HTTP cannot ask
    const stopping = new AbortController();
    this.stop = () => {
      stopping.abort(new Error(python.ready ? STOPPED : "Stopped."));
      python.stop(stopping.signal.reason.message);
    };
    this.setChecking(true);
    try {
      this.save({ result: await this.resultFor(this.editor.code, stopping.signal) });
      this.setChecking(false);
      this.show();
    } catch (failure) {
      if (python.ready) python.stop(); // it may be broken, so the next check gets a new one
      this.setChecking(false);
      this.status.textContent = failure.message;
    }
  }

  async resultFor(code, stopSignal) {
    const { name, call } = this.about;
    if (!python.ready) this.status.textContent = "Loading Python. You can keep typing.";
    const [earlier] = await Promise.all([this.earlierCode(), python.start()]);
    stopSignal.throwIfAborted();
    this.status.textContent = "Checking your code.";
    return { ...(await python.ask({ kind: "check", name, code, call, earlier })), code };
  }

  /** The code cells above this one, with the learner's own answers in them. */
  async earlierCode() {
    const { lesson, name } = this.about;
    notebook ??= await fetchNotebook(lesson).catch(() => {
      throw new Error(
        "The lesson's code could not be loaded. Check your connection, and try again.",
      );
    });
    const answers = keptAnswers().filter((kept) => kept.lesson === lesson && kept.name !== name);
    const cells = withAnswers(notebook, answers).cells.filter((cell) => cell.cell_type === "code");
    const own = cells.findLastIndex((cell) => isCellOf(this.about, cell));
    return cells.slice(0, own).map(sourceOf);
  }

  setChecking(isChecking) {
    this.isChecking = isChecking;
    this.checkButton.textContent = isChecking ? "Stop" : "Check";
    this.result.ariaBusy = isChecking;
  }

  showNextHint() {
    this.hintsShown += 1;
    this.showHints();
  }

  /** As in the notebook, the edit that the last check found comes first. */
  showHints() {
    const { hints } = this.about;
    const edit = this.hintsShown > 0 ? (this.record.result?.edit ?? "") : "";
    this.hints.innerHTML = edit + hints.slice(0, this.hintsShown).join("");
    const hasMore = this.hintsShown > 0 && this.hintsShown < hints.length;
    this.hintButton.textContent = hasMore ? "Next hint" : "Hint";
  }

  toggleSolution() {
    this.solution.hidden = !this.solution.hidden;
    this.solutionButton.ariaExpanded = !this.solution.hidden;
  }

  showOtherVersion() {
    const [next, ...rest] = this.record.others;
    this.save({ ...versionOf(next), others: [...rest, versionOf(this.record)] });
    this.show();
  }
}
