// An app on a page: its canvas and its controls. Its other half is site/figures.py.

import { Canvas } from "./canvas.js";
import { Controls } from "./controls.js";
import { ask, waiting } from "./python.js";

export class Figure {
  cursor = null;

  /** `arrange(reply)` gives [box, controls] pairs, to say where each control goes. */
  constructor(name, parent, arrange, bare = false) {
    Object.assign(this, { name, parent, arrange });
    this.controls = new Controls((key, value, pixels) => this.ask("moved", [key, value], { key, content: pixels }));
    const tell = (what, value) => {
      if (what === "cursor") this.cursor = value;
      else if (what === "wanted" || what === "resumed") this.ask(what, value);
      else if (what === "edited") this.ask(what, value, {});
      else if (what === "picked") this.ask(what, value, { key: `picked ${value[0]}` });
    };
    this.canvas = new Canvas(parent, bare ? () => {} : tell, bare);
  }

  ask(kind, value, more = { key: kind }) {
    ask({ request: { figure: this.name, kind, value, cursor: this.cursor }, show: (reply) => this.show(reply, kind), ...more });
    this.markBusy();
  }

  /** Have Python make this figure before it is used. */
  prepare() {
    this.ask("prepare", null, { key: "prepare", idle: true });
  }

  show(reply) {
    const { scene, images, details, message, failure } = reply;
    this.markBusy();
    if (scene) {
      for (const [box, controls] of this.arrange(reply)) this.controls.show(box, controls, waiting(this.name));
      this.canvas.show(JSON.parse(scene), (index) => images[index]);
    }
    if (details) this.canvas.addDetails(JSON.parse(details));
    if (scene || failure) this.canvas.warn(failure ?? message);
  }

  /** The picture is behind its controls. */
  markBusy() {
    const behind = [...waiting(this.name)].some((key) => key !== "wanted" && key !== "prepare");
    this.parent.setAttribute("aria-busy", behind);
  }
}
