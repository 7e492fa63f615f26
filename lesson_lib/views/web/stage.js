// The picture itself, laid out again whenever its room changes.

import { element, shape } from "./dom.js";
import { Drawing, drawPage } from "./drawing.js";
import { outline, spotAt } from "./geometry.js";
import { arrange } from "./layout.js";
import { drawArrows, drawFrames } from "./marks.js";
import { boxAt, isGrid, position, readBox, readFocus } from "./message.js";
import { claimSidewaysDrag } from "./swipe.js";

const LAPTOP_HEIGHT = 400;
const PHONE_WIDTH = 480; // a narrower page scrolls anyway, so the picture need not fit its height
const WORDS_HEIGHT = 9.5; // ems below the picture, for the caption and the player
const USUAL_FONT = 14;
const UNMEASURED = {
  width: 760,
  height: LAPTOP_HEIGHT,
  leastZoom: 1,
  mostZoom: 1,
  unit: 1,
  family: "sans-serif",
  ink: "gray",
  density: 1,
};

export class Stage {
  room = UNMEASURED;
  drawings = new Map(); // by the name of a part
  framed = new Map(); // where the focus's frames are, so that the next ones can glide from there

  constructor(root, bare) {
    this.root = root;
    this.bare = bare;
    this.scroller = element(root, "div", "pl-stage");
    this.underlay = element(this.scroller, "div", "pl-underlay");
    this.svg = shape(this.scroller, "svg");
    this.titles = shape(this.svg, "g");
    this.parts = shape(this.svg, "g");
    this.marks = shape(this.svg, "g", { class: "pl-marks" });
    this.overlay = shape(this.svg, "g", { class: "pl-overlay" });
  }

  /** Note the room, the ink and the screen's density, and say if any has changed. */
  measure() {
    const width = this.root.clientWidth;
    if (!width) return false;
    const style = getComputedStyle(this.root);
    const font = Number.parseFloat(style.fontSize);
    const room = { width, height: LAPTOP_HEIGHT, leastZoom: 1, mostZoom: this.bare ? 1.4 : 2 };
    const screen = width > PHONE_WIDTH && this.root.closest(":fullscreen, .pl-large");
    if (screen) {
      const above =
        this.root.getBoundingClientRect().top -
        screen.getBoundingClientRect().top +
        screen.scrollTop;
      Object.assign(room, {
        height: innerHeight - above - WORDS_HEIGHT * font - 24,
        leastZoom: 0.7,
        mostZoom: 5,
      });
    }
    const look = {
      unit: Math.max(font / USUAL_FONT, 1),
      family: style.fontFamily,
      ink: style.color,
    };
    const before = this.room;
    const dark = Number(style.color.match(/[\d.]+/)) > 127; // light ink
    this.root.classList.toggle("pl-dark", dark);
    this.room = { ...room, ...look, dark, density: devicePixelRatio };
    return JSON.stringify(before) !== JSON.stringify(this.room);
  }

  /** Lay a scene out. `light` then draws its parts. */
  lay(scene) {
    this.scene = scene;
    if (this.room === UNMEASURED) this.measure();
    for (const part of scene.parts) part.frame = null;
    const page = arrange(scene, this.room);
    drawPage(this.titles, page);
    this.svg.style.fontSize = `${USUAL_FONT * this.room.unit}px`;
    for (const { style } of [this.underlay, this.svg]) {
      style.width = `${page.width}px`;
      style.height = `${page.height}px`;
    }
    this.root.classList.toggle("pl-tall", page.height > this.room.height + 100);
    for (const [name, drawing] of this.drawings) {
      if (scene.byName.get(name)?.frame) continue;
      drawing.remove();
      this.drawings.delete(name);
    }
    for (const { name, frame } of scene.parts) {
      if (frame && !this.drawings.has(name))
        this.drawings.set(name, new Drawing(this.underlay, this.parts, name));
    }
    this.marks.replaceChildren();
    drawFrames(this.marks, scene, scene.marks.map(readBox));
    // Only a picture with a frame to drag has this listener, since a scroll must wait for it.
    if (scene.parts.some((part) => part.pickable)) {
      this.svg.addEventListener("touchstart", claimSidewaysDrag, { passive: false });
    } else {
      this.svg.removeEventListener("touchstart", claimSidewaysDrag);
    }
  }

  /** Show a focus, over the cells as `earlier` steps leave them. It moves for `milliseconds`. */
  light(focus = readFocus(), earlier = [], milliseconds = 0) {
    clearTimeout(this.arrival);
    this.overlay.replaceChildren();
    this.framed = drawFrames(this.overlay, this.scene, focus.boxes, this.framed, milliseconds);
    drawArrows(this.overlay, this.scene, focus.arrows, milliseconds);
    const changes = [...earlier, focus].flatMap((step) => step.changes);
    const targets = milliseconds
      ? focus.arrows.filter((arrow) => arrow.text).map((arrow) => arrow.target)
      : [];
    // A cell's last change waits for its chip. An earlier one in this step empties the cell.
    const lastChanges = new Map(
      focus.changes.map((change) => [`${change.name},${change.row},${change.col}`, change]),
    );
    const waiting = new Set(
      [...lastChanges.values()].filter((change) => targets.some((box) => holds(box, change))),
    );
    const awaited = (box) =>
      [...waiting].some((change) => box.style === "winner" && holds(box, change));
    this.paint(
      changes.filter((change) => !waiting.has(change)),
      focus.boxes.filter((box) => !awaited(box)),
    );
    if (waiting.size)
      this.arrival = setTimeout(() => this.paint(changes, focus.boxes), milliseconds);
  }

  paint(changes, boxes) {
    const { parts, byName, marks, palette } = this.scene;
    const changed = new Map(parts.map((part) => [part, {}]));
    for (const { name, row, col, ...contents } of changes) {
      const part = byName.get(name);
      if (part) changed.get(part)[position(part, row, col)] = contents;
    }
    const all = [...marks.map(readBox), ...boxes];
    for (const style of ["pale", "winner"]) {
      for (const box of all.filter((one) => one.style === style)) {
        const part = byName.get(box.name);
        if (part && isGrid(part)) tintCells(part, box, changed.get(part));
      }
    }
    const painters = [...changed].map(([part, cells]) =>
      this.drawings.get(part.name)?.show(part, cells, palette, this.room),
    );
    // Writing on a bitmap restyles the page, so this waits until all nodes have been changed.
    for (const paintBitmap of painters) paintBitmap?.();
  }

  /** A cell's place in `texts`, or -1 if it is not on show. */
  position(spot) {
    const part = spot && this.scene?.byName.get(spot[0]);
    return part?.frame ? position(part, spot[1], spot[2]) : -1;
  }

  spotAt({ clientX, clientY }) {
    const { left, top } = this.svg.getBoundingClientRect();
    return this.scene && spotAt(this.scene, clientX - left, clientY - top);
  }

  /** Lay an HTML element exactly over one cell. */
  cover(spot, node) {
    const { x, y, width, height } = outline(this.scene, boxAt(spot));
    const pixels = { left: x, top: y, width, height };
    for (const side in pixels) node.style[side] = `${pixels[side]}px`;
  }

  /** Scroll until a cell can be seen, and has room below it for the caption that may stick there. */
  reveal(spot, captionHeight) {
    const { x, y, width, height } = outline(this.scene, boxAt(spot));
    const { scrollLeft, clientWidth } = this.scroller;
    this.scroller.scrollLeft = Math.min(Math.max(scrollLeft, x + width - clientWidth), x);
    const marker = element(this.root, "div", "pl-marker");
    marker.style.top = `${this.scroller.offsetTop + y}px`;
    marker.style.height = `${height + captionHeight}px`;
    marker.scrollIntoView({ block: "nearest", behavior: "instant" });
    marker.remove();
  }
}

function holds(box, { name, row, col }) {
  return (
    name === box.name && box.top <= row && row <= box.bottom && box.left <= col && col <= box.right
  );
}

/** Give a box's cells its hue. A cell that a step has yet to fill is no winner. */
function tintCells(part, box, cells) {
  for (let row = box.top; row <= box.bottom; row++) {
    for (let col = box.left; col <= box.right; col++) {
      const at = position(part, row, col);
      if (at < 0) continue;
      const wins = box.style === "winner" && (cells[at]?.text ?? part.texts[at]) !== "";
      if (wins || box.style === "pale")
        cells[at] = { ...cells[at], tinted: true, hue: box.hue, level: wins ? 1 : 0 };
    }
  }
}
