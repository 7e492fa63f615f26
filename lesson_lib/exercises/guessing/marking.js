// Marks a guess, in notebooks and on pages alike. `question` is the data that form.py makes.

import { possibleValues } from "./numbers.js";

/**
 * `marks` has true or false for each entry, and `reply` is HTML about a wrong guess.
 * A guess that cannot be read throws an Error, whose message is for the learner.
 */
export function mark(question, entries) {
  if (question.kind === "choice") return markChoice(question, entries);
  if (question.kind === "grid") return markGrid(question, entries);
  return markNumber(question, entries);
}

/** The words with which a reply begins. */
export function verdictOn(marks) {
  const right = marks.filter(Boolean).length;
  if (right === marks.length) return "✓ Right.";
  if (right === 0) return "✗ Not right.";
  return `✗ ${right} of ${marks.length} ${right === 1 ? "is" : "are"} right.`;
}

function markChoice({ options }, [chosen]) {
  const option = options.find(({ text }) => text === chosen);
  if (!option) throw new Error("Choose one first. It does not have to be right.");
  return { marks: [option.isRight], reply: option.isRight ? "" : option.reply };
}

function markGrid(question, entries) {
  if (entries.length !== question.values.length || entries.join("").trim() === "") {
    throw new Error("Fill in the grid first. It does not have to be right.");
  }
  const guesses = entries.map((entry) => possibleValues(entry.trim() || "0"));
  return markValues(question, guesses, "");
}

function markNumber(question, entries) {
  const typed = withoutUnit(entries.join(" ").trim(), question.unit);
  if (typed === "") throw new Error("Type a number first. It does not have to be right.");
  const guess = possibleValues(typed);
  const isTooLow = guess[0] < Number(question.values[0]);
  return markValues(question, [guess], isTooLow ? question.tooLow : question.tooHigh);
}

/** A learner may type the unit too, as in "4 cells" or "1 cell". */
function withoutUnit(typed, unit) {
  for (const ending of [unit, unit.replace(/s$/, "")]) {
    if (ending && typed.toLowerCase().endsWith(ending.toLowerCase())) {
      return typed.slice(0, -ending.length).trim();
    }
  }
  return typed;
}

/** Each guess is the list of values that its text could mean. One of them has to be right. */
function markValues({ values, within, slips }, guesses, otherwise) {
  const marksAgainst = (targets) =>
    guesses.map((meanings, at) => meanings.some((value) => isNear(value, targets[at], within)));

  const marks = marksAgainst(values);
  if (marks.every(Boolean)) return { marks, reply: "" };
  const slip = slips.find((known) => marksAgainst(known.values).every(Boolean));
  return { marks, reply: slip ? slip.reply : otherwise };
}

function isNear(value, targetText, within) {
  if (targetText === undefined) return false;
  const target = Number(targetText);
  return Object.is(value, target) || Math.abs(value - target) <= within; // the first is for ∞ and NaN
}
