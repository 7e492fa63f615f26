// The canvas as a Jupyter widget. Its other half is views/canvas.py.

import { Canvas } from "./canvas.js";

/** JupyterLab reads plain keys as commands: B would insert a cell. Run and Save still get through. */
function keepKeys(event) {
  const run = event.key === "Enter" && event.shiftKey;
  if (!run && !event.ctrlKey && !event.metaKey) event.stopPropagation();
}

/** ipywidgets gives a slider's handle no name for a screen reader to say. */
function nameSlider({ target }) {
  const label = target.closest(".widget-hslider")?.querySelector("label");
  if (label) target.setAttribute("aria-label", label.textContent);
}

function render({ model, el }) {
  const tell = (what, value) => {
    if (what === "edited") return model.send(value);
    if (model.get("bare")) return;
    model.set(what, what === "picked" ? [...value, (model.get("picked")[3] ?? 0) + 1] : value);
    model.save_changes();
  };
  const canvas = new Canvas(el, tell, model.get("bare"));
  const receivers = {
    scene: (json) => json && canvas.show(JSON.parse(json), (index) => model.get(`image_${index}`)),
    details: (json) => json && canvas.addDetails(JSON.parse(json)),
    message: (text) => canvas.warn(text),
  };
  for (const name in receivers) model.on(`change:${name}`, () => receivers[name](model.get(name)));
  for (const name in receivers) receivers[name](model.get(name));
  // The sliders live in an enclosing box, which is there to be found once we are on the page.
  const arrival = new ResizeObserver(() => {
    el.closest(".pl-view")?.addEventListener("keydown", keepKeys);
    el.closest(".pl-view")?.addEventListener("focusin", nameSlider);
  });
  arrival.observe(el);
  return () => {
    arrival.disconnect();
    canvas.close();
  };
}

export default { render };
