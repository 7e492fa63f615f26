// The boxes and options in which a learner enters a guess. What they type only ever becomes a value.

import { MOST_CHARACTERS } from "./numbers.js";

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function fieldsFor(question) {
  if (question.kind === "choice") return optionFields(question);
  if (question.kind === "grid") return gridFields(question);
  return numberField(question);
}

/** The text of each box, or that of the chosen option. */
export function readEntries(fields) {
  return [...fields.querySelectorAll("input[type=text], input:checked")].map((box) => box.value);
}

/** With `marks`, the entries can no longer be changed. */
export function showEntries(fields, entries, marks) {
  fields.querySelectorAll("input").forEach((box, at) => {
    if (box.type === "radio") {
      box.checked = box.value === entries[0];
      box.disabled = Boolean(marks);
      showMark(box, box.checked ? marks?.[0] : undefined);
    } else {
      const entry = entries[at] ?? "";
      box.value = marks ? entry.trim() || "0" : entry;
      box.readOnly = Boolean(marks);
      showMark(box, marks?.[at]);
    }
  });
}

function showMark(box, isRight) {
  const label = box.parentElement;
  if (isRight === undefined) delete label.dataset.mark;
  else label.dataset.mark = isRight ? "right" : "wrong";
  box.ariaInvalid = isRight === false;
}

function textBox(name) {
  return make("input", {
    type: "text",
    ariaLabel: name,
    autocomplete: "off",
    maxLength: MOST_CHARACTERS,
  });
}

function optionFields({ options }) {
  const labels = options.map(({ text, html }) => {
    const radio = make("input", { type: "radio", name: "option", value: text });
    return make("label", {}, radio, make("span", { innerHTML: html }));
  });
  const properties = { className: "pg-options", role: "radiogroup", ariaLabel: "Your answer" };
  return make("div", properties, ...labels);
}

function numberField({ unit }) {
  const box = textBox(`Your answer ${unit}`.trim());
  return make("div", { className: "pg-number" }, make("label", {}, box), unit);
}

function gridFields({ shape: [rows, columns], label }) {
  const boxes = [];
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      boxes.push(textBox(`${label}, row ${row}, column ${column}`));
    }
  }
  const grid = make("div", { className: "pg-grid" }, ...boxes.map((box) => make("label", {}, box)));
  grid.style.setProperty("--columns", columns);
  grid.addEventListener("keydown", (event) => {
    const step = stepFor(event.key, event.target, columns);
    if (step) boxes[boxes.indexOf(event.target) + step]?.focus();
  });
  const fields = make("div", { className: "pg-array" }, `your ${label}`, grid);
  if (boxes.length > 4) fields.append(make("small", {}, "An empty cell counts as 0."));
  return fields;
}

/** How many boxes an arrow key moves by. Left and right first move through the box's own text. */
function stepFor(key, box, columns) {
  if (key === "ArrowUp") return -columns;
  if (key === "ArrowDown") return columns;
  if (key === "ArrowLeft" && box.selectionEnd === 0) return -1;
  if (key === "ArrowRight" && box.selectionStart === box.value.length) return 1;
  return 0;
}
