// Pointing, keys and editing. Python works out every number and sentence.
// `tell(what, value)` reports to it: "picked", "cursor", "pinned", "edited", or "wanted" for details.

import { button, element, writeLines } from "./dom.js";
import { readNumber } from "./numbers.js";
import { Player } from "./player.js";
import { Stage } from "./stage.js";
import { watchSurroundings } from "./surroundings.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const NOTHING = [[], [], []];
const LEAST_REST = 200; // milliseconds; a slider that rests this long has stopped

export class Canvas {
  cursor = null; // [part name, row, column]
  pinned = false;
  onPause = () => {}; // hears the step at which the picture rests, or null

  constructor(parent, tell, bare = false) {
    this.tell = tell;
    this.root = element(parent, "div", bare ? "pl-canvas pl-bare" : "pl-canvas");
    this.stage = new Stage(this.root, bare);
    this.buildWords(element(this.root, "div", "pl-side"));
    const { svg } = this.stage;
    svg.setAttribute("role", bare ? "img" : "application");
    this.stopWatching = watchSurroundings(this.root, () => this.refit());
    svg.addEventListener("pointermove", (event) => this.onMove(event));
    svg.addEventListener("pointerdown", (event) => this.onMove(event));
    if (bare) return;
    svg.addEventListener("touchstart", (event) => this.drags(event.touches[0]) && event.preventDefault(), { passive: false });
    svg.setAttribute("tabindex", 0);
    svg.setAttribute("aria-label", "Pooling diagram. Arrow keys move between cells, and G to the next grid.");
    svg.addEventListener("focus", () => this.scene && this.light());
    svg.addEventListener("pointerleave", () => this.tell("cursor", this.cursor ?? []));
    svg.addEventListener("click", (event) => this.choose(this.stage.spotAt(event), this.touched));
    for (const arrival of ["pointerenter", "focusin"]) this.root.addEventListener(arrival, () => this.wantDetails());
    this.root.addEventListener("keydown", (event) => this.onKey(event));
    for (const use of ["click", "keydown"]) this.root.addEventListener(use, () => this.stopRepeating());
    this.root.addEventListener("keyup", (event) => event.key === " " && this.takes(event) && event.preventDefault());
  }

  buildWords(side) {
    this.alert = element(side, "div", "pl-alert");
    this.alert.setAttribute("role", "alert");
    const showStep = (step) => {
      this.stage.replay(step === null ? [] : this.scene.steps.slice(0, step + 1));
      this.light();
      this.onPause(this.player.timer ? null : step);
    };
    this.player = new Player(side, showStep, () => this.wantDetails());
    this.caption = element(side, "div", "pl-caption");
    this.notes = element(side, "div", "pl-notes");
    const footer = element(side, "div", "pl-footer");
    this.help = element(footer, "div", "pl-help");
    button(footer, "Full screen", "Enter or leave full screen", () => {
      if (document.fullscreenElement) document.exitFullscreen();
      else this.root.closest(".pl-view").requestFullscreen();
    }).hidden = !document.fullscreenEnabled;
  }

  close() {
    this.stopWatching();
    this.player.pause();
    clearTimeout(this.resting);
    clearTimeout(this.resuming);
  }

  /** `imageAt(index)` is the address of a part's pixels, which travel apart from the scene. */
  show(scene, imageAt) {
    this.scene = scene;
    for (const [index, part] of scene.parts.entries()) part.image &&= imageAt(index);
    scene.byName = Object.assign(Object.create(null), ...scene.parts.map((part) => ({ [part.name]: part })));
    if (!this.stage.room) this.stage.measure();
    this.stage.draw(scene);
    // If a control has moved the selection, the cell last picked is no longer the one on show.
    const stale = scene.byName[this.cursor?.[0]]?.pickable && !scene.afterPick;
    if (stale || this.stage.position(this.cursor) < 0) {
      if (this.cursor) this.tell("cursor", []);
      this.cursor = null;
      if (this.pinned) this.pin(false);
    }
    writeLines(this.notes, [...scene.notes, scene.hint].filter(Boolean));
    if (this.root.matches(".pl-bare")) this.stage.svg.setAttribute("aria-label", scene.parts.map((part) => part.title).join(", "));
    this.warn("");
    this.player.reset(scene.plays);
    this.placeEditor();
    this.caption.style.minHeight = "";
    this.light();
    const mayMove = !this.used && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (scene.autoplay && scene.plays && mayMove) this.player.repeat();
    clearTimeout(this.resting);
    // Details of many cells would hold up the next key press, so they wait a millisecond for each.
    const cells = scene.parts.reduce((sum, part) => sum + part.texts.length, 0);
    this.resting = setTimeout(() => this.wantDetails(), Math.max(LEAST_REST, cells));
    clearTimeout(this.resuming);
    if (scene.resume_after !== null) {
      this.resuming = setTimeout(() => this.tell("resumed", scene.number), scene.resume_after);
    }
  }

  /** A picture that plays by itself stops, for good, as soon as the reader uses it. */
  stopRepeating() {
    this.used = true;
    if (this.player.repeats) this.player.pauseAt(null);
  }

  wantDetails() {
    if (this.scene && !this.scene.steps) this.tell("wanted", this.scene.number);
  }

  addDetails(details) {
    if (details.number !== this.scene?.number) return;
    Object.assign(this.scene, details);
    this.player.load(details.steps.length);
    this.light();
  }

  warn(message) {
    this.alert.textContent = message || (this.scene?.problem ?? "");
  }

  refit() {
    if (!this.stage.measure() || !this.scene) return;
    this.stage.draw(this.scene);
    this.placeEditor();
    this.caption.style.minHeight = "";
    this.player.goTo(this.player.step);
  }

  /** Light the current step, or else the cell under the cursor. */
  light() {
    const { step } = this.player;
    const [lines, boxes, arrows] = step === null ? this.focusAt(this.cursor ?? this.scene.start) : this.scene.steps[step];
    const cursor = this.cursor && step === null ? [[...this.cursor, ...this.cursor.slice(1), "cursor"]] : [];
    this.stage.light([...boxes, ...cursor], arrows);
    // Steps never make the caption shorter, or the page below it would jump.
    if (step !== null) this.caption.style.minHeight = `${this.caption.offsetHeight}px`;
    this.caption.setAttribute("aria-live", this.player.repeats ? "off" : "polite");
    writeLines(this.caption, lines);
    this.help.textContent = this.helpText();
  }

  focusAt(spot) {
    const at = this.stage.position(spot);
    if (at < 0) return NOTHING;
    const [[name, row, col], { byName, focuses, start }] = [spot, this.scene];
    const { link, texts, hatched, style } = byName[name];
    const focus = focuses[[link || name, row, col]];
    if (focus || !texts.length) return focus ?? focuses[start] ?? NOTHING;
    if (style === "code" || style === "text") return NOTHING;
    const held = hatched[at] ? `${hatched[at]}, not part of the input` : texts[at];
    return [[`Row ${row}, column ${col}: `.replaceAll("-", "−") + held], [], []];
  }

  helpText() {
    const { hint, parts } = this.scene;
    const keyboard = this.stage.svg.matches(":focus-visible");
    if ((hint && !keyboard) || !parts.some((part) => part.texts.length)) return "";
    const editable = parts.filter((part) => part.editable).map((part) => part.name.split(" ")[0]);
    const names = [...new Set(editable)].join(" or ");
    if (matchMedia("(hover: none)").matches) return `Tap a cell to explain it.${names && ` Tap twice to edit ${names}.`}`;
    if (this.player.step !== null && !this.player.repeats) return "Space: play or pause. Comma and full stop: one step. Esc: finish.";
    if (this.pinned) return "Selected. Click the cell again, or press Esc, to release it.";
    const click = names ? `edit ${names}` : "select it";
    if (keyboard) return `Arrow keys: choose a cell. Enter: ${click}. G: next grid.`;
    return `Point at a cell to explain it. Click to ${click}.`;
  }

  /** A finger on a picture with a frame moves that frame. Anywhere else it scrolls the page. */
  drags(touch) {
    const part = this.scene?.byName[this.stage.spotAt(touch)?.[0]];
    return part?.pickable && part.name.endsWith(" map") && !part.follows;
  }

  onMove(event) {
    this.touched = event.pointerType === "touch";
    const spot = this.stage.spotAt(event);
    if (spot && !this.touched) this.stopRepeating(); // a finger may only be scrolling the page
    if (!spot || `${spot}` === `${this.cursor}`) return;
    const { pickable, follows, texts } = this.scene.byName[spot[0]];
    if (follows ? !this.pinned : pickable && event.buttons) this.moveTo(spot);
    else if (texts.length && !this.pinned && this.player.step === null) {
      this.cursor = spot;
      this.wantDetails();
      this.light();
      this.stage.scroller.title = this.root.matches(".pl-bare") ? this.caption.textContent : "";
    }
  }

  moveTo(spot, picks = true) {
    this.cursor = spot;
    if (picks && this.scene.byName[spot[0]].pickable) this.tell("picked", spot);
    else this.wantDetails();
    this.tell("cursor", spot);
    if (this.pinned) this.pin(true);
    this.player.pauseAt(null);
  }

  pin(pinned) {
    this.pinned = pinned;
    this.tell("pinned", pinned ? this.cursor : []);
  }

  /** A finger cannot point, so its first tap only pins, and brings up no keyboard. */
  choose(spot, byTouch = false) {
    const release = !spot || (this.pinned && `${spot}` === `${this.cursor}`);
    const part = spot && this.scene.byName[spot[0]];
    this.cursor = spot ?? this.cursor;
    this.pin(!release && (part.follows || !part.pickable));
    if (spot) this.moveTo(spot);
    else this.light();
    if (part?.editable && !part.hatched[this.stage.position(spot)] && (release || !byTouch)) this.edit(part, spot);
  }

  edit(part, spot) {
    const at = this.stage.position(spot);
    const before = part.exact[at] ?? part.texts[at];
    const input = Object.assign(element(this.stage.scroller, "input", "pl-editor"), { value: before });
    input.setAttribute("aria-label", `New value for ${spot[0]}, row ${spot[1]}, column ${spot[2]}`);
    input.addEventListener("keydown", (event) => {
      if (event.key === "Escape") input.value = before;
      if (event.key !== "Escape" && event.key !== "Enter") return;
      event.preventDefault();
      this.stage.svg.focus({ preventScroll: true });
    });
    const finish = () => {
      this.editor = null;
      if (input.value !== before) {
        try {
          this.tell("edited", { spot, text: String(readNumber(input.value)) });
          this.warn("");
        } catch (problem) {
          this.warn(problem.message);
        }
        this.pin(false);
      }
      input.remove();
    };
    input.addEventListener("blur", finish, { once: true });
    this.editor = { spot, input };
    this.placeEditor();
    input.focus({ preventScroll: true });
    input.select();
  }

  placeEditor() {
    if (this.stage.position(this.editor?.spot) >= 0) this.stage.cover(this.editor.spot, this.editor.input);
    else this.editor?.input.blur();
  }

  /** The player's keys work from its buttons too. The editor and the menu keep their own. */
  takes({ target, key }) {
    const playerKey = [" ", ",", ".", "Escape"].includes(key);
    return target === this.stage.svg || (playerKey && target.matches(".pl-player :is(button, input)"));
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !this.scene?.parts.length || !this.takes(event)) return;
    const first = this.scene.parts[0];
    const spot = this.cursor ?? this.scene.start ?? [first.name, ...first.origin];
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (key in ARROWS) this.moveTo(this.neighbour(spot, ARROWS[key], event.shiftKey));
    else if (key === "g") this.moveTo(this.inNextPart(spot, event.shiftKey ? -1 : 1), false);
    else if (key === "Enter" && !event.shiftKey) this.choose(spot);
    else if (key === " ") this.player.toggle();
    else if (key === "," || key === ".") this.player.stepBy(key === "." ? 1 : -1);
    else if (key === "Escape" && (this.pinned || this.player.step !== null)) {
      this.pin(false);
      this.player.pauseAt(null);
    } else return;
    if (this.cursor && this.player.step === null) this.stage.reveal(this.cursor, this.caption.offsetHeight);
    event.preventDefault();
  }

  neighbour([name, row, col], [down, across], fine) {
    const part = this.scene.byName[name];
    const stride = part.image && !fine ? Math.ceil(Math.max(...part.shape) / 64) : 1;
    return nearest(part, row + down * stride, col + across * stride);
  }

  /** The same cell of the next part or, if that has a selection of its own, the middle of that. */
  inNextPart([name, row, col], direction) {
    const { parts, byName, marks } = this.scene;
    const part = parts.at((parts.indexOf(byName[name]) + direction) % parts.length);
    const frame = part.pickable && marks.find((mark) => mark[0] === part.name);
    if (!frame) return nearest(part, row, col);
    return nearest(part, Math.ceil((frame[1] + frame[3]) / 2), Math.ceil((frame[2] + frame[4]) / 2));
  }
}

function nearest({ name, origin, shape }, ...cell) {
  return [name, ...cell.map((at, axis) => Math.max(origin[axis], Math.min(at, origin[axis] + shape[axis] - 1)))];
}
