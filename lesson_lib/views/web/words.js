// Everything below the picture: a problem, the caption, the player's place, the notes and the help.

import { element, iconButton, writeLines } from "./dom.js";

const CORNERS =
  "M2 2h5v1.5h-3.5v3.5h-1.5zM14 2v5h-1.5v-3.5h-3.5v-1.5zM2 14v-5h1.5v3.5h3.5v1.5zM14 14h-5v-1.5h3.5v-3.5h1.5z";

export class Words {
  constructor(root) {
    const side = element(root, "div", "pl-side");
    this.alert = element(side, "div", "pl-alert");
    this.alert.setAttribute("role", "alert");
    this.caption = element(side, "div", "pl-caption");
    this.playerPlace = element(side, "div");
    this.notes = element(side, "div", "pl-notes");
    const footer = element(side, "div", "pl-footer");
    this.help = element(footer, "div", "pl-help");
    const fullScreen = iconButton(footer, CORNERS, "Enter or leave full screen", () => {
      if (document.fullscreenElement) document.exitFullscreen();
      else root.closest(".pl-view").requestFullscreen();
    });
    fullScreen.hidden = !document.fullscreenEnabled;
  }

  showScene(scene) {
    writeLines(this.notes, [...scene.notes, scene.hint].filter(Boolean));
    this.caption.style.minHeight = "";
    this.caption.replaceChildren();
  }

  /** Within one scene the caption never gets shorter, or the page below it would jump. */
  showCaption(lines, hue, announce) {
    const { caption } = this;
    if (caption.firstChild) caption.style.minHeight = `${caption.offsetHeight}px`;
    caption.style.setProperty("--pl-hue", hue);
    caption.setAttribute("aria-live", announce ? "polite" : "off");
    writeLines(caption, lines);
  }

  showHelp({ hint, parts }, { keyboard, stepping, pinned }) {
    const editable = parts.filter((part) => part.editable).map((part) => part.name.split(" ")[0]);
    const names = [...new Set(editable)].join(" or ");
    const click = names ? `edit ${names}` : "select it";
    let text = `Point at a cell to explain it. Click to ${click}.`;
    if ((hint && !keyboard) || !parts.some((part) => part.texts.length)) text = "";
    else if (matchMedia("(hover: none)").matches)
      text = `Tap a cell to explain it${names && `, or to edit ${names}`}.`;
    else if (stepping) text = "Space: play or pause. Comma and full stop: one step. Esc: finish.";
    else if (pinned) text = "Selected. Click the cell again, or press Esc, to release it.";
    else if (keyboard) text = `Arrow keys: choose a cell. Enter: ${click}. G: next grid.`;
    this.help.textContent = text;
  }
}
