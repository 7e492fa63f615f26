// Shares the keyboard between JupyterLab and every widget and form of ours. Only starter.js loads it.

const OURS = ".pl-view, .pl-scripted";
const STOPS = ":is(input, select, textarea, button):enabled, [tabindex='0']";

/** What Tab can reach in the widgets of a code cell. */
function stopsIn(cell) {
  const stops = cell?.querySelectorAll(`:is(${OURS}) :is(${STOPS})`) ?? [];
  return [...stops].filter((stop) => stop.getClientRects().length);
}

/** From a selected code cell, Tab enters its widget. From the one below, Shift+Tab does. */
function onCell(event, cell) {
  const [first] = stopsIn(event.shiftKey ? cell.previousElementSibling : cell);
  if (event.key !== "Tab" || !first) return;
  event.preventDefault();
  first.focus();
}

function inWidget(event, cell) {
  const { key, target, shiftKey, altKey } = event;
  const accelerated = event.ctrlKey || event.metaKey;
  if (key === "Enter" && (shiftKey || accelerated || altKey)) {
    cell.focus({ preventScroll: true }); // or a button would be pressed, and a text box would run nothing
    return;
  }
  if (accelerated) return;
  event.stopPropagation(); // JupyterLab reads plain keys as commands: B would insert a code cell
  if (key === "Escape" && !event.defaultPrevented) cell.focus({ preventScroll: true });
  if (key === "Tab" && !shiftKey && target === stopsIn(cell).at(-1)) {
    event.preventDefault(); // the browser would skip every cell that is not selected
    cell.focus({ preventScroll: true });
    cell.dispatchEvent(
      new KeyboardEvent("keydown", { key: "ArrowDown", keyCode: 40, bubbles: true }),
    );
  }
}

// JupyterLab listens on the document, so the body hears a key first.
document.body.addEventListener("keydown", (event) => {
  const cell = event.target.closest(".jp-Cell");
  if (cell === event.target) onCell(event, cell);
  else if (cell && event.target.closest(OURS)) inWidget(event, cell);
});

// ipywidgets gives a slider's handle no name for a screen reader to say.
document.body.addEventListener("focusin", ({ target }) => {
  const label = target.closest(".pl-view .widget-hslider")?.querySelector("label");
  if (label) target.setAttribute("aria-label", label.textContent);
});
