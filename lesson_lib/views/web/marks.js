// What is drawn over the parts: frames that glide, and values that travel.

import { shape } from "./dom.js";
import { dotsAlong, outline, route } from "./geometry.js";

const GLIDE = 0.22; // the shares of a move's time in which the frame glides and the value travels
const TRAVEL = 1 - GLIDE;

/** Draw frames. Those that `before` also had glide from there. Return where the solid ones are. */
export function drawFrames(layer, scene, boxes, before = new Map(), milliseconds = 0) {
  const places = new Map();
  for (const box of boxes) {
    const pixels = outline(scene, box);
    if (!pixels || box.style === "pale" || box.style === "winner") continue;
    const { x, y, width, height } = pixels;
    const rx = Math.min(0.18 * Math.min(...scene.byName.get(box.name).frame.cell) + 1, 10);
    const frame = shape(layer, "rect", { ...pixels, rx, class: `pl-${box.style}`, "data-on": box.name });
    if (box.hue) frame.style.setProperty("--pl-hue", box.hue);
    if (box.style === "differs") drawFlag(layer, x + width - 3, y + 3);
    if (box.style !== "solid") continue;
    let key = box.name;
    while (places.has(key)) key += "+";
    places.set(key, pixels);
    const old = before.get(key);
    if (old && milliseconds && old.width === width && old.height === height) {
      const transform = [`translate(${old.x - x}px, ${old.y - y}px)`, "none"];
      frame.animate({ transform }, { duration: GLIDE * milliseconds, easing: "ease-in-out" });
    }
  }
  return places;
}

function drawFlag(layer, x, y) {
  shape(layer, "circle", { cx: x, cy: y, r: 6, class: "pl-flag" });
  shape(layer, "path", { d: `M${x - 3} ${y - 1.3}h6m-6 2.6h6m-1.5 -4.6l-3 6.6`, class: "pl-unequal" }); // ≠
}

/** Draw each path, with its chip at the summit. Given time, the chip first travels the whole way. */
export function drawArrows(layer, scene, arrows, milliseconds = 0) {
  const bundles = new Map();
  for (const arrow of arrows) {
    const key = JSON.stringify([arrow.source, arrow.target.name]);
    bundles.set(key, [...(bundles.get(key) ?? []), arrow]);
  }
  const paths = [...bundles.values()].map((bundle) => route(scene, bundle)).filter(Boolean);
  const taken = [];
  for (const path of paths) drawPath(layer, scene, path, milliseconds);
  for (const path of paths) {
    const { text, hue, source } = path.branches[0].arrow;
    if (!text) continue;
    const font = Math.min(Math.max(0.85 * scene.byName.get(source.name).frame.font, 12), 30);
    const rest = freePlace(path, taken, 2 * font);
    taken.push(rest);
    const chip = drawChip(layer, text, hue, font);
    chip.setAttribute("transform", `translate(${rest.x} ${rest.y})`);
    if (!milliseconds) continue;
    chip.animate({ opacity: [0, 0, 1], offset: [0, 0.85, 1] }, 1.3 * milliseconds);
    travel(layer, path, font, milliseconds);
  }
}

function drawPath(layer, scene, { trunk, branches }, milliseconds) {
  const group = shape(layer, "g");
  group.style.setProperty("--pl-hue", branches[0].arrow.hue);
  const dots = [trunk, ...branches.map(({ points }) => points)].flatMap((line) => dotsAlong(scene, line));
  const d = dots.map(({ x, y }) => `M${x.toFixed(1)} ${y.toFixed(1)}h0.01`).join("");
  shape(group, "path", { d, class: "pl-arrow" });
  for (const { points } of branches) {
    const [before, end] = points.slice(-2);
    const degrees = (Math.atan2(end.y - before.y, end.x - before.x) * 180) / Math.PI;
    const transform = `translate(${end.x} ${end.y}) rotate(${degrees}) scale(${branches.length > 1 ? 0.75 : 1})`;
    shape(group, "path", { d: "M2 0l-9 4.5v-9z", transform, class: "pl-arrowhead" });
  }
  if (milliseconds) group.animate({ opacity: [0, 0, 1] }, 1.5 * GLIDE * milliseconds);
}

/** The summit or, if another chip is there, the nearest point of the trunk that is free. */
function freePlace({ trunk, summit }, taken, distance) {
  const isFree = (point) => taken.every((other) => Math.hypot(other.x - point.x, other.y - point.y) > distance);
  return trunk.findLast(isFree) ?? summit;
}

/** The whole value goes to the summit. From there, each branch carries its share. */
function travel(layer, { start, trunk, branches }, font, milliseconds) {
  const duration = (TRAVEL * milliseconds) / 2;
  const move = (chip, points, delay) => {
    const frames = points.map(({ x, y }) => ({ transform: `translate(${x}px, ${y}px)`, opacity: 1 }));
    chip.style.opacity = 0;
    chip.classList.add("pl-moving");
    chip.animate(frames, { delay, duration, easing: "ease-in-out" }).onfinish = () => chip.remove();
  };
  const { text, hue } = branches[0].arrow;
  move(drawChip(layer, text, hue, font), [start, ...trunk.slice(1)], GLIDE * milliseconds);
  for (const { arrow, points, end } of branches) {
    const chip = drawChip(layer, arrow.share || arrow.text, hue, arrow.share ? Math.max(0.8 * font, 11) : font);
    move(chip, [...points.slice(0, -1), end], GLIDE * milliseconds + duration);
  }
}

function drawChip(layer, text, hue, font) {
  const chip = shape(layer, "g", { class: "pl-chip", "font-size": font });
  const height = 1.85 * font;
  const width = Math.max(height, (0.6 * text.length + 0.7) * font);
  shape(chip, "rect", { x: -width / 2, y: -height / 2, width, height, rx: height / 2, fill: hue });
  shape(chip, "text").textContent = text;
  return chip;
}
