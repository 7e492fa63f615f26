// Pointing, keys and playing. Python works out every number and sentence.
// `tell(what, value)` reports to it: "picked", "cursor", "pinned", "edited", "resumed", or "wanted".

import { DIRECTIONS, inNextPart, neighbour } from "./cursor.js";
import { element } from "./dom.js";
import { Editor } from "./editor.js";
import { boxAt, readFocus, readScene } from "./message.js";
import { readNumber } from "./numbers.js";
import { Player } from "./player.js";
import { Stage } from "./stage.js";
import { watchSurroundings } from "./surroundings.js";
import { Words } from "./words.js";

const LEAST_REST = 200; // milliseconds; a slider that rests this long has stopped
const POINTING_MOVE = 800; // milliseconds in which a value travels, when its cell is pointed at
const MOVING_SHARE = 0.6; // of a step's time

export class Canvas {
  cursor = null; // [part name, row, column]
  pinned = false;
  steps = null; // until the details have come
  onPause = () => {}; // hears the step at which the picture rests, or null

  constructor(parent, tell, bare = false) {
    this.tell = tell;
    this.bare = bare;
    this.root = element(parent, "div", bare ? "pl-canvas pl-bare" : "pl-canvas");
    this.stage = new Stage(this.root, bare);
    this.words = new Words(this.root);
    const showStep = (step) => {
      this.light(step === null ? POINTING_MOVE : MOVING_SHARE * this.player.milliseconds);
      this.onPause(this.player.timer ? null : step);
    };
    this.player = new Player(this.words.playerPlace, showStep, () => this.wantDetails());
    this.editor = new Editor(this.stage, (spot, text) => this.takeEdit(spot, text));
    this.stopWatching = watchSurroundings(this.root, () => this.refit());
    this.screenWatcher = new IntersectionObserver((entries) => {
      this.onScreen = entries.at(-1).isIntersecting;
      this.playByItself();
    });
    this.screenWatcher.observe(this.root);
    this.listen();
  }

  listen() {
    const { root } = this;
    const { svg } = this.stage;
    svg.setAttribute("role", this.bare ? "img" : "application");
    svg.addEventListener("pointermove", (event) => this.onMove(event));
    svg.addEventListener("pointerdown", (event) => this.onPress(event));
    if (this.bare) return;
    svg.setAttribute("tabindex", 0);
    svg.setAttribute(
      "aria-label",
      "Pooling diagram. Arrow keys move between cells, and G to the next grid.",
    );
    svg.addEventListener("focus", () => this.scene && this.showHelp());
    svg.addEventListener("pointerleave", () => this.tell("cursor", this.cursor ?? []));
    svg.addEventListener("click", (event) => this.scene && this.choose(this.stage.spotAt(event)));
    for (const arrival of ["pointerenter", "focusin"])
      root.addEventListener(arrival, () => this.wantDetails());
    root.addEventListener("keydown", (event) => this.onKey(event));
    for (const use of ["click", "keydown"]) root.addEventListener(use, () => this.stopRepeating());
    root.addEventListener(
      "keyup",
      (event) => event.key === " " && this.takes(event) && event.preventDefault(),
    );
  }

  close() {
    this.stopWatching();
    this.screenWatcher.disconnect();
    this.player.pause();
    clearTimeout(this.resting);
    clearTimeout(this.resuming);
  }

  /** `imageAt(index)` is the address of a part's pixels, which travel apart from the scene. */
  show(message, imageAt) {
    const scene = readScene(message, imageAt);
    this.scene = scene;
    this.steps = null;
    this.stage.lay(scene);
    // If a control has moved the selection, the cell last picked is no longer the one on show.
    const stale = scene.byName.get(this.cursor?.[0])?.pickable && !scene.afterPick;
    if (stale || this.stage.position(this.cursor) < 0) {
      if (this.cursor) this.tell("cursor", []);
      this.cursor = null;
      if (this.pinned) this.pin(false);
    }
    if (this.bare)
      this.stage.svg.setAttribute("aria-label", scene.parts.map((part) => part.title).join(", "));
    this.words.showScene(scene);
    this.warn("");
    this.player.reset(scene.plays);
    this.editor.follow();
    this.light();
    clearTimeout(this.resting);
    // Details of many cells would hold up the next key press, so they wait a millisecond for each.
    const cells = scene.parts.reduce((sum, part) => sum + part.texts.length, 0);
    this.resting = setTimeout(() => this.wantDetails(), Math.max(LEAST_REST, cells));
    clearTimeout(this.resuming);
    if (scene.resume_after !== null) {
      this.resuming = setTimeout(() => this.tell("resumed", scene.number), scene.resume_after);
    }
  }

  /** Only while it can be seen, so that a long page does not keep a phone's processor busy. */
  playByItself() {
    const { scene, player } = this;
    if (!scene?.autoplay || !scene.plays || !this.steps || this.used || !mayMove()) return;
    if (this.onScreen && !player.timer) player.repeat();
    if (!this.onScreen && player.repeats) player.pauseAt(null);
  }

  /** A picture that plays by itself stops, for good, as soon as the reader uses it. */
  stopRepeating() {
    this.used = true;
    if (this.player.repeats) this.player.pauseAt(null);
  }

  wantDetails() {
    if (this.scene && !this.steps) this.tell("wanted", this.scene.number);
  }

  addDetails({ number, focuses, steps }) {
    if (number !== this.scene?.number || this.steps) return;
    this.scene.focuses = focuses;
    this.steps = steps.map((step) => readFocus(step));
    this.light();
    this.player.load(steps.length);
    this.playByItself();
  }

  warn(message) {
    this.words.alert.textContent = message || (this.scene?.problem ?? "");
  }

  refit() {
    if (!this.stage.measure() || !this.scene) return;
    this.stage.lay(this.scene);
    this.editor.follow();
    this.words.showScene(this.scene);
    this.light();
  }

  /** Light the current step, or else the cell under the cursor. Its values move for `milliseconds`. */
  light(milliseconds = 0) {
    const { scene } = this;
    const { step, repeats } = this.player;
    const focus = step === null ? this.focusAt(this.cursor ?? scene.start) : this.steps[step];
    const hue = focus.boxes[0]?.hue ?? scene.palette.focus;
    this.words.showCaption(
      focus.lines.length ? focus.lines : [scene.caption].filter(Boolean),
      hue,
      !repeats,
    );
    if (this.cursor && step === null) focus.boxes.push(boxAt(this.cursor, "cursor"));
    this.stage.light(
      focus,
      step === null ? [] : this.steps.slice(0, step),
      mayMove() ? milliseconds : 0,
    );
    this.showHelp();
  }

  showHelp() {
    const keyboard = this.stage.svg.matches(":focus-visible");
    const stepping = this.player.step !== null && !this.player.repeats;
    this.words.showHelp(this.scene, { keyboard, stepping, pinned: this.pinned });
  }

  focusAt(spot) {
    const at = this.stage.position(spot);
    if (at < 0) return readFocus();
    const [name, row, col] = spot;
    const { byName, focuses, start } = this.scene;
    const { link, texts, hatched, style } = byName.get(name);
    const focus = focuses[[link || name, row, col]];
    if (focus || !texts.length) return readFocus(focus ?? focuses[start]);
    if (style === "code" || style === "text") return readFocus();
    const held = hatched[at] ? `${hatched[at]}, not part of the input` : texts[at];
    return readFocus([[`Row ${row}, column ${col}: `.replaceAll("-", "−") + held]]);
  }

  onPress(event) {
    this.pressedAt = event.clientX;
    if (event.pointerType !== "touch" || this.bare) this.onMove(event);
  }

  /** A finger that moves up or down scrolls the page. One that starts sideways drags a frame. */
  onMove(event) {
    const byFinger = event.pointerType === "touch" && !this.bare;
    if (byFinger && Math.abs(event.clientX - this.pressedAt) < 12) return;
    this.pressedAt = undefined;
    const spot = this.stage.spotAt(event);
    if (!spot || (this.player.repeats && byFinger)) return;
    this.stopRepeating();
    if (`${spot}` === `${this.cursor}`) return;
    const { pickable, follows, texts } = this.scene.byName.get(spot[0]);
    const picks = follows ? !this.pinned : pickable && event.buttons;
    if (picks) this.moveTo(spot);
    else if (texts.length && !this.pinned && this.player.step === null) {
      this.cursor = spot;
      this.wantDetails();
      this.light(POINTING_MOVE);
      this.stage.scroller.title = this.bare ? this.words.caption.textContent : "";
    }
  }

  moveTo(spot, picks = true) {
    this.cursor = spot;
    if (picks && this.scene.byName.get(spot[0]).pickable) this.tell("picked", spot);
    else this.wantDetails();
    this.tell("cursor", spot);
    if (this.pinned) this.pin(true);
    this.player.pauseAt(null);
  }

  pin(pinned) {
    this.pinned = pinned;
    this.tell("pinned", pinned ? this.cursor : []);
  }

  /** A click, a tap or Enter selects a cell, or releases it, and opens it if it can be edited. */
  choose(spot) {
    if (!spot) {
      this.pin(false);
      return this.light();
    }
    const part = this.scene.byName.get(spot[0]);
    const release = this.pinned && `${spot}` === `${this.cursor}`;
    this.cursor = spot;
    this.pin(!release && (part.follows || !part.pickable));
    this.moveTo(spot);
    if (part.editable && !part.hatched[this.stage.position(spot)]) this.editor.open(part, spot);
  }

  takeEdit(spot, text) {
    try {
      this.tell("edited", { spot, text: String(readNumber(text)) });
      this.warn("");
    } catch (problem) {
      this.warn(problem.message);
    }
    this.pin(false);
  }

  /** The player's keys work from its buttons too. The editor and the menu keep their own. */
  takes({ target, key }) {
    const playerKey = [" ", ",", ".", "Escape"].includes(key);
    return (
      target === this.stage.svg || (playerKey && target.matches(".pl-player :is(button, input)"))
    );
  }

  onKey(event) {
    const { scene, player } = this;
    if (
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      !scene?.parts.length ||
      !this.takes(event)
    )
      return;
    const [first] = scene.parts;
    const spot = this.cursor ?? scene.start ?? [first.name, ...first.origin];
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (key in DIRECTIONS) this.moveTo(neighbour(scene, spot, DIRECTIONS[key], event.shiftKey));
    else if (key === "g") this.moveTo(inNextPart(scene, spot, event.shiftKey ? -1 : 1), false);
    else if (key === "Enter" && !event.shiftKey) this.choose(spot);
    else if (key === " ") player.toggle();
    else if (key === "," || key === ".") player.stepBy(key === "." ? 1 : -1);
    else if (key === "Escape" && (this.pinned || player.step !== null)) {
      this.pin(false);
      player.pauseAt(null);
    } else return;
    const onShow = this.stage.position(this.cursor) >= 0;
    if (onShow && player.step === null)
      this.stage.reveal(this.cursor, this.words.caption.offsetHeight);
    event.preventDefault();
  }
}

function mayMove() {
  return !matchMedia("(prefers-reduced-motion: reduce)").matches;
}
