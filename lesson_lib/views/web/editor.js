// A text box over one cell.

import { element } from "./dom.js";

export class Editor {
  spot = null;

  /** `take(spot, text)` gets what was typed, if it is not what the cell held. */
  constructor(stage, take) {
    this.stage = stage;
    this.take = take;
  }

  open(part, spot) {
    const at = this.stage.position(spot);
    const before = part.exact[at] ?? part.texts[at];
    const input = Object.assign(element(this.stage.scroller, "input", "pl-editor"), {
      value: before,
    });
    input.setAttribute("aria-label", `New value for ${spot[0]}, row ${spot[1]}, column ${spot[2]}`);
    input.addEventListener("keydown", (event) => {
      if (event.key === "Escape") input.value = before;
      if (event.key !== "Escape" && event.key !== "Enter") return;
      event.preventDefault();
      this.stage.svg.focus({ preventScroll: true });
    });
    const finish = () => {
      this.spot = null;
      if (input.value !== before) this.take(spot, input.value);
      input.remove();
    };
    input.addEventListener("blur", finish, { once: true });
    this.input?.blur();
    this.spot = spot;
    this.input = input;
    this.follow();
    input.focus({ preventScroll: true });
    input.select();
  }

  /** Stay on the cell when the picture is laid out again, and close if the cell has gone. */
  follow() {
    if (this.stage.position(this.spot) >= 0) this.stage.cover(this.spot, this.input);
    else if (this.spot) this.input.blur();
  }
}
