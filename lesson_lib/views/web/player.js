// Play and step. A few steps get a dot each, and many get a slider and a speed.
// `show(step)` draws a step, or the finished picture for null. `ask()` sends for the steps.

import { button, element, iconButton } from "./dom.js";
import { moveOnlySideways } from "./swipe.js";

const STEP_MILLISECONDS = 1000; // of a long animation, at its usual speed
const DOT_MILLISECONDS = 2200; // with few steps there is time to follow each value
const MOST_DOTS = 9;
const SPEEDS = { "½×": 0.5, "1×": 1, "2×": 2, "4×": 4, "16×": 16 };
const PLAY = "M5 2.5v11l9 -5.5z";
const PAUSE = "M4 3h3v10h-3zM9 3h3v10h-3z";

export class Player {
  step = null;
  count = null; // until the steps have come
  timer = null;
  repeats = false;
  waiting = [];

  constructor(parent, show, ask) {
    this.show = show;
    this.ask = ask;
    this.root = element(parent, "div", "pl-player pl-few");
    this.playButton = iconButton(this.root, PLAY, "Play or pause", () => this.toggle());
    this.dots = element(this.root, "div", "pl-dots");
    const many = element(this.root, "div", "pl-progress");
    button(many, "‹", "Previous step", () => this.stepBy(-1));
    button(many, "›", "Next step", () => this.stepBy(1));
    const track = element(many, "div", "pl-track");
    this.scrubber = Object.assign(element(track, "input"), { type: "range", min: 0 });
    moveOnlySideways(track, this.scrubber);
    this.scrubber.setAttribute("aria-label", "Step");
    this.scrubber.addEventListener("input", () => this.pauseAt(this.scrubber.valueAsNumber));
    this.counter = element(many, "span", "pl-counter");
    this.speed = element(many, "select");
    this.speed.setAttribute("aria-label", "Speed");
    for (const name in SPEEDS) element(this.speed, "option", "", name);
    this.speed.value = "1×";
  }

  /** How long one step stays. */
  get milliseconds() {
    return this.count <= MOST_DOTS
      ? DOT_MILLISECONDS
      : STEP_MILLISECONDS / SPEEDS[this.speed.value];
  }

  /** A new scene has come. Until its steps do, whatever is pressed waits for them. */
  reset(plays) {
    this.root.hidden = !plays;
    this.count = null;
    this.step = null;
    this.waiting = [];
    this.counter.textContent = "… steps";
    this.pause();
  }

  load(count) {
    this.count = count;
    this.scrubber.max = count;
    this.root.classList.toggle("pl-few", count <= MOST_DOTS);
    const dots = count <= MOST_DOTS ? count : 0;
    while (this.dots.children.length > dots) this.dots.lastChild.remove();
    for (let step = this.dots.children.length; step < dots; step++) {
      button(this.dots, "", `Step ${step + 1}`, () => this.choose(step));
    }
    this.label();
    for (const press of this.waiting.splice(0)) press();
  }

  onceLoaded(press) {
    this.waiting.push(press);
    this.ask();
  }

  /** Play again and again, until anything else is pressed. */
  repeat() {
    if (this.count === null) return this.onceLoaded(() => this.repeat());
    this.toggle(true);
  }

  toggle(repeats = false) {
    if (this.count === null) return this.onceLoaded(() => this.toggle());
    if (this.timer || !this.count) return this.pauseAt(this.step);
    this.showPlaying(true);
    this.repeats = repeats;
    const play = (step) => {
      if (step >= this.count && !repeats) return this.pauseAt(null);
      this.timer = setTimeout(play, this.milliseconds, step + 1);
      this.goTo(step % this.count);
    };
    play(this.step === null || this.step === this.count - 1 ? 0 : this.step);
  }

  choose(step) {
    if (this.count === null) return this.onceLoaded(() => this.choose(step));
    this.pauseAt(step);
  }

  stepBy(direction) {
    if (this.count === null) return this.onceLoaded(() => this.stepBy(direction));
    const outside = direction > 0 ? -1 : this.count;
    this.pauseAt(Math.max((this.step ?? outside) + direction, 0));
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    this.repeats = false;
    this.showPlaying(false);
  }

  showPlaying(playing) {
    if (this.playButton.getAttribute("aria-pressed") === `${playing}`) return;
    this.playButton.setAttribute("aria-pressed", playing);
    this.playButton.querySelector("path").setAttribute("d", playing ? PAUSE : PLAY);
  }

  pauseAt(step) {
    this.pause();
    this.goTo(step < this.count ? step : null);
  }

  goTo(step) {
    this.step = step;
    this.label();
    this.show(step);
  }

  label() {
    if (this.count === null) return;
    this.scrubber.value = this.step ?? this.count;
    this.counter.textContent =
      this.step === null ? `${this.count} steps` : `${this.step + 1} of ${this.count}`;
    for (const [step, dot] of [...this.dots.children].entries()) {
      dot.classList.toggle("pl-reached", this.step !== null && step <= this.step);
      dot.setAttribute("aria-current", step === this.step);
    }
  }
}
