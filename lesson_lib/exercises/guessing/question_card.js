// One question on screen: its fields, and the reply to a guess. All HTML here is the course's own.

import { fieldsFor, make, readEntries, showEntries } from "./answer_fields.js";
import { mark, verdictOn } from "./marking.js";

export class QuestionCard {
  marks = null; // until the guess is checked

  /**
   * `changed()` is called after each thing that the learner types or checks.
   * `onward` is the button that appears with the answer.
   */
  constructor(parent, checkText, onward, changed) {
    this.changed = changed;
    this.onward = onward;
    this.heading = make("div", { className: "pg-heading" });
    this.ask = make("div");
    this.work = make("div", { className: "pg-work" });
    this.reply = make("div", { className: "pg-reply", ariaLive: "polite", tabIndex: -1 });
    this.note = make("span", { className: "pg-note", role: "status" });
    this.checkButton = button(checkText, "pg-main", () => this.check());
    const actions = make("div", { className: "pg-actions" }, this.checkButton, onward, this.note);
    const parts = [this.heading, this.ask, this.work, this.reply, actions];
    this.form = make("form", { className: "pg-form" }, ...parts);
    this.form.addEventListener("input", changed);
    this.form.addEventListener("keydown", (event) => this.onKey(event));
    this.form.addEventListener("submit", (event) => event.preventDefault());
    parent.append(this.form);
  }

  get entries() {
    return readEntries(this.fields);
  }

  /** Show a question, with what was typed before. If that was `checked`, mark it again. */
  show(question, entries = [], checked = false) {
    const hadFocus = this.form.contains(document.activeElement);
    this.question = question;
    this.fields = fieldsFor(question);
    this.ask.innerHTML = question.ask;
    this.work.innerHTML = question.given;
    this.work.append(this.fields);
    this.showMarking(entries, checked ? markingOf(question, entries) : null);
    if (hadFocus && !this.marks) this.fields.querySelector("input").focus();
  }

  check() {
    if (this.marks) return;
    try {
      this.showMarking(this.entries, mark(this.question, this.entries));
    } catch (problem) {
      this.note.textContent = problem.message;
      return;
    }
    this.reply.focus({ preventScroll: true }); // not a button, which a second Enter would press
    this.changed();
  }

  showMarking(entries, marking) {
    this.marks = marking?.marks ?? null;
    showEntries(this.fields, entries, this.marks);
    this.note.textContent = "";
    this.checkButton.hidden = Boolean(marking);
    this.onward.hidden = !marking;
    if (marking) {
      const verdict = `<strong class="pg-verdict">${verdictOn(marking.marks)}</strong>`;
      this.reply.innerHTML = `<p>${verdict} ${marking.reply}</p>${this.question.answer}`;
      this.form.dataset.state = marking.marks.every(Boolean) ? "right" : "wrong";
    } else {
      this.reply.replaceChildren();
      this.form.dataset.state = "open";
    }
  }

  /** Enter checks a guess. With Shift, Ctrl or Alt, a notebook then runs the code cell again. */
  onKey(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    const runsTheCell = event.shiftKey || event.ctrlKey || event.metaKey || event.altKey;
    if (event.target.matches("button") && !runsTheCell && !event.repeat) return;
    if (!runsTheCell) event.preventDefault(); // a notebook ignores a key after that
    if (!event.repeat) this.check();
  }
}

let lastClickedForm = null;

/** The second click of a double click does nothing: the first may have brought a new button. */
export function button(text, className, action) {
  const node = make("button", { type: "button", className }, text);
  node.addEventListener("click", (event) => {
    const form = node.closest(".pg-form");
    const isSecondClick = event.detail > 1 && form === lastClickedForm;
    lastClickedForm = form;
    if (!isSecondClick) action();
  });
  return node;
}

/** Null if the entries are no guess for this question. */
export function markingOf(question, entries) {
  try {
    return mark(question, entries);
  } catch {
    return null;
  }
}
