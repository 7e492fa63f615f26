// The controls that widgets/shared/controls.py describes, in plain HTML.

import { button, element } from "./dom.js";
import { moveOnlySideways } from "./swipe.js";
import { uploadButton } from "./upload.js";

const FEWEST_TEXT_ROWS = 2;
const MOST_TEXT_ROWS = 8;

// Each maker fills a row, and calls `move(value)` when it is used.
// It returns a function that brings the row up to date.

function range(row, move) {
  const track = element(row, "div", "track");
  const input = Object.assign(element(track, "input"), { type: "range" });
  const readout = Object.assign(element(row, "output"), { translate: false });
  let words = [];
  moveOnlySideways(track, input);
  input.addEventListener("input", () => {
    const value = words[input.valueAsNumber] ?? input.valueAsNumber;
    readout.value = value;
    move(value);
  });
  return ({ least, most, options, value }) => {
    words = options;
    input.min = words.length ? 0 : least;
    input.max = words.length ? words.length - 1 : most;
    input.value = words.length ? words.indexOf(value) : value;
    input.setAttribute("aria-valuetext", value);
    readout.value = value;
  };
}

function menu(row, move) {
  const select = element(row, "select");
  select.addEventListener("change", () => move(select.value));
  return ({ options, value }) => {
    const present = [...select.options].map((option) => option.value);
    if (String(options) !== String(present)) {
      select.replaceChildren(...options.map((words) => new Option(words, words)));
    }
    select.value = value;
  };
}

/** A browser that translates the page changes a button's text, so its value holds the words. */
function segments(row, move) {
  row.classList.add("segments");
  return ({ options, value }) => {
    const present = [...row.children].map((one) => one.value);
    if (String(options) !== String(present)) {
      row.replaceChildren();
      for (const words of options) button(row, words, words, () => move(words)).value = words;
    }
    for (const one of row.children) one.setAttribute("aria-pressed", one.value === value);
  };
}

function check(row, move) {
  const input = Object.assign(element(row, "input"), { type: "checkbox" });
  input.addEventListener("change", () => move(input.checked));
  return ({ value }) => {
    input.checked = value;
  };
}

function number(row, move) {
  const input = Object.assign(element(row, "input"), { type: "number", required: true });
  input.addEventListener("change", () => {
    if (input.reportValidity()) move(input.valueAsNumber);
  });
  return ({ least, most, value }) => Object.assign(input, { min: least, max: most, value });
}

function text(row, move) {
  const area = element(row, "textarea");
  Object.assign(area, { spellcheck: false, autocapitalize: "off" });
  area.addEventListener("input", () => move(area.value));
  return ({ hint, value }) => {
    const lines = value.split("\n").length;
    area.placeholder = hint;
    area.rows = Math.min(Math.max(lines, FEWEST_TEXT_ROWS), MOST_TEXT_ROWS);
    if (area.value !== value) area.value = value;
  };
}

function photo(row, move, { label }) {
  uploadButton(row, label, (name, width, rgba) => move([name, width], rgba));
  return () => {};
}

function push(row, move) {
  const node = button(row, "", "", () => move(null));
  return ({ label }) => {
    if (node.title === label) return;
    node.textContent = label;
    node.title = label;
    node.setAttribute("aria-label", label);
  };
}

const MAKERS = {
  slider: range,
  scale: range,
  menu,
  switch: segments,
  check,
  toggle: check,
  number,
  text,
  photo,
  button: push,
  label: () => () => {},
};
const NAME_THEMSELVES = ["switch", "photo", "button"];

export class Controls {
  #rows = new Map();

  constructor(moved) {
    this.moved = moved;
  }

  /** Show these controls in `box`. Those whose keys are `ahead` of the picture keep their values. */
  show(box, controls, ahead) {
    const nodes = controls.map((control) => this.#update(control, ahead));
    // A node that is put back in place loses the focus, and a slider its drag.
    for (const node of [...box.children]) {
      if (!nodes.includes(node)) node.remove();
    }
    for (const [place, node] of nodes.entries()) {
      if (box.children[place] !== node) box.insertBefore(node, box.children[place] ?? null);
    }
  }

  /** The node of a control that is on the page. */
  nodeOf(key) {
    return [...this.#rows.values()].find((row) => row.key === key && row.node.isConnected)?.node;
  }

  #update(control, ahead) {
    const id = `${control.kind} ${control.key}`;
    const isNew = !this.#rows.has(id);
    if (isNew) this.#rows.set(id, this.#make(control));
    const row = this.#rows.get(id);
    if (row.name && row.label !== control.label) row.name.textContent = control.label;
    row.label = control.label; // text that is written again would lose its translation
    if (isNew || !ahead.has(control.key)) row.update(control);
    for (const input of row.node.querySelectorAll("input, select, button")) {
      input.disabled = !control.enabled;
    }
    return row.node;
  }

  #make(control) {
    const { kind, key } = control;
    const needsName = !NAME_THEMSELVES.includes(kind);
    const node = document.createElement(needsName ? "label" : "div");
    node.className = `control ${kind}`;
    const name = needsName ? element(node, "span") : null;
    const update = MAKERS[kind](node, (...moved) => this.moved(key, ...moved), control);
    return { key, node, name, update };
  }
}
