// The canvas as a Jupyter widget. Its other half is views/canvas.py.

import { Canvas } from "./canvas.js";

function render({ model, el }) {
  const tell = (what, value) => {
    if (what === "edited") return model.send(value);
    if (model.get("bare")) return;
    if (what === "picked") {
      const picksSoFar = model.get("picked")[3] ?? 0;
      model.set(what, [...value, picksSoFar + 1]);
    } else {
      model.set(what, value);
    }
    model.save_changes();
  };
  const canvas = new Canvas(el, tell, model.get("bare"));
  canvas.onPause = (step) => tell("step", step);
  const receivers = {
    scene: (json) => json && canvas.show(JSON.parse(json), (index) => model.get(`image_${index}`)),
    details: (json) => json && canvas.addDetails(JSON.parse(json)),
    message: (text) => canvas.warn(text),
  };
  for (const [name, receive] of Object.entries(receivers)) {
    model.on(`change:${name}`, () => receive(model.get(name)));
    receive(model.get(name));
  }
  return () => canvas.close();
}

export default { render };
