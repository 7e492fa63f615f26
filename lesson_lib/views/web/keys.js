// Shares the keyboard between a notebook and every widget and form of ours.

const OURS = ".pl-view, .pl-scripted";
const STOPS = ":is(input, select, textarea, button):enabled, [tabindex='0']";
const TEXT_BOXES = "textarea, input:is([type=text], [type=number], :not([type]))";
// With Ctrl or Command, these select, copy, undo, move or delete inside a text box.
const EDITING = /^([acvxyz]|Arrow\w+|Home|End|Backspace|Delete)$/i;

/** What Tab can reach in the widgets of a code cell. */
function stopsIn(cell) {
  const stops = cell?.querySelectorAll(`:is(${OURS}) :is(${STOPS})`) ?? [];
  return [...stops].filter((stop) => stop.getClientRects().length);
}

function runsTheCell({ key, shiftKey, altKey, ctrlKey, metaKey }) {
  return key === "Enter" && (shiftKey || altKey || ctrlKey || metaKey);
}

function isShortcut({ key, target, ctrlKey, metaKey }) {
  if (!ctrlKey && !metaKey) return false;
  return !(target.matches(TEXT_BOXES) && EDITING.test(key));
}

/** Press a key on the code cell, where the notebook hears it. Return whether it was used. */
function pressOn(cell, { key, code, keyCode, shiftKey, altKey, ctrlKey, metaKey }) {
  const pressed = { key, code, keyCode, shiftKey, altKey, ctrlKey, metaKey };
  const copy = new KeyboardEvent("keydown", { ...pressed, bubbles: true, cancelable: true });
  cell.dispatchEvent(copy);
  return copy.defaultPrevented;
}

/** From a selected code cell, Tab enters its widget. From the one below, Shift+Tab does. */
function onCell(event, cell) {
  if (event.key !== "Tab") return;
  const [first] = stopsIn(event.shiftKey ? cell.previousElementSibling : cell);
  if (!first) return;
  event.preventDefault();
  first.focus();
}

function inWidget(event, cell) {
  const { key, target, shiftKey } = event;
  const leave = () => cell.focus({ preventScroll: true });
  event.stopPropagation();
  if (runsTheCell(event)) {
    event.preventDefault(); // or a button would be pressed, and a text box would get a new line
    leave();
    pressOn(cell, event);
  } else if (isShortcut(event)) {
    if (pressOn(cell, event)) event.preventDefault();
  } else if (key === "Escape" && !event.defaultPrevented) {
    leave();
  } else if (key === "Tab" && !shiftKey && target === stopsIn(cell).at(-1)) {
    event.preventDefault(); // the browser would skip every cell that is not selected
    leave();
    pressOn(cell, { key: "ArrowDown", keyCode: 40 });
  }
}

// A notebook reads plain keys as commands: M turns a code cell into Markdown. Notebook 7 hears them
// even before their target does. So it ignores all of ours, and `inWidget` passes on its own.
function beforeAnyoneHears(event) {
  const { target } = event;
  if (!target.closest?.(OURS)) return;
  target.setAttribute("data-lm-suppress-shortcuts", "");
  // The text boxes of ipywidgets would keep every key to themselves, even Ctrl+S and Esc.
  if (target.closest(".widget-text, .widget-textarea") && target.closest(".jp-Cell")) {
    event.stopPropagation = () => {};
  }
}

window.addEventListener("keydown", beforeAnyoneHears, { capture: true });

document.body.addEventListener("keydown", (event) => {
  delete event.stopPropagation;
  const cell = event.target.closest(".jp-Cell");
  if (cell === event.target) onCell(event, cell);
  else if (cell && event.target.closest(OURS)) inWidget(event, cell);
});

// ipywidgets gives a slider's handle no name for a screen reader to say.
document.body.addEventListener("focusin", ({ target }) => {
  const label = target.closest(".pl-view .widget-hslider")?.querySelector("label");
  if (label) target.setAttribute("aria-label", label.textContent);
});
