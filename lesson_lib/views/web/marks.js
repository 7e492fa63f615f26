// What is drawn over the parts: frames that glide, and values that travel.

import { shape } from "./dom.js";
import { dotsAlong, outline, route } from "./geometry.js";

const GLIDE = 0.22; // the shares of a move's time in which the frame glides and the value travels
const TRAVEL = 1 - GLIDE;
const SPLIT = 0.35; // the share of that journey in which a value splits

/** Draw frames. Those that `before` also had glide from there. Return where the solid ones are. */
export function drawFrames(layer, scene, boxes, before = new Map(), milliseconds = 0) {
  const places = new Map();
  for (const box of boxes) {
    const pixels = outline(scene, box);
    if (!pixels || box.style === "pale" || box.style === "winner") continue;
    const { x, y, width, height } = pixels;
    const part = scene.byName.get(box.name);
    const rx = part.image ? 2 : Math.min(0.18 * Math.min(...part.frame.cell) + 1, 10);
    const frame = shape(layer, "rect", {
      ...pixels,
      rx,
      class: `pl-${box.style}`,
      "data-on": box.name,
    });
    if (box.hue) frame.style.setProperty("--pl-hue", box.hue);
    if (box.style === "differs") drawFlag(layer, pixels);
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

/** A folded corner, which leaves the number readable. */
function drawFlag(layer, { x, y, width, height }) {
  const side = Math.min(0.27 * height, 13);
  shape(layer, "path", {
    d: `M${x + width - 2} ${y + 2}v${side}l${-side} ${-side}z`,
    class: "pl-flag",
  });
}

/** Draw each path, with its chip at the summit. Given time, the chip first travels the whole way. */
export function drawArrows(layer, scene, arrows, milliseconds = 0) {
  const bundles = new Map();
  for (const arrow of arrows.map((one) => (gathers(one, arrows) ? turned(one) : one))) {
    const key = JSON.stringify([arrow.source, arrow.target.name, arrow.gathers]);
    bundles.set(key, [...(bundles.get(key) ?? []), arrow]);
  }
  const all = [...bundles.values()];
  const routeOf = (bundle) => {
    const [{ source, target }] = bundle;
    const beside = all.filter(
      ([other]) => other.source.name === source.name && other.target.name === target.name,
    );
    return route(scene, bundle, beside.indexOf(bundle), beside.length);
  };
  const paths = all.map(routeOf).filter(Boolean);
  for (const path of paths) drawPath(layer, scene, path, milliseconds);
  for (const path of paths) {
    const { text, hue, source } = path.arrow;
    if (!text) continue;
    const { cell } = scene.byName.get(source.name).frame;
    const font = Math.min(Math.max(0.3 * Math.min(...cell), 12), 30);
    const chip = drawChip(layer, text, hue, font);
    chip.setAttribute("transform", `translate(${path.summit.x} ${path.summit.y})`);
    if (!milliseconds) continue;
    chip.animate({ opacity: [0, 0, 1], offset: [0, 0.85, 1] }, 1.3 * milliseconds);
    travel(layer, path, font, milliseconds);
  }
}

function gathers(arrow, arrows) {
  const target = JSON.stringify(arrow.target);
  return (
    arrow.share &&
    arrows.some((other) => other !== arrow && JSON.stringify(other.target) === target)
  );
}

/** Gathering is splitting in reverse, so it is routed from its end and then drawn backward. */
function turned(arrow) {
  return { ...arrow, source: arrow.target, target: arrow.source, gathers: true };
}

function drawPath(layer, scene, { arrow, trunk, hub, branches }, milliseconds) {
  const group = shape(layer, "g");
  group.style.setProperty("--pl-hue", arrow.hue);
  shape(group, "path", { d: pathOf(dotsAlong(scene, trunk)), class: "pl-arrow" });
  if (hub) drawFork(group, scene, hub, branches);
  if (arrow.gathers) drawHead(group, trunk[1], trunk[0]);
  else if (!hub) drawHead(group, trunk.at(-2), trunk.at(-1));
  if (milliseconds) group.animate({ opacity: [0, 0, 1] }, 1.5 * GLIDE * milliseconds);
}

function pathOf(dots) {
  return dots.map(({ x, y }) => `M${x.toFixed(1)} ${y.toFixed(1)}h0.01`).join("");
}

/** A hub with a spoke to each cell. A spoke's dots are so close that they join. */
function drawFork(group, scene, hub, branches) {
  const d = pathOf(branches.flatMap(({ tip }) => dotsAlong(scene, [hub, tip], 1)));
  shape(group, "path", { d, class: "pl-spokes pl-casing" });
  shape(group, "path", { d, class: "pl-spokes" });
  shape(group, "circle", { cx: hub.x, cy: hub.y, r: 4, class: "pl-arrowhead" });
}

/** An arrowhead at `tip`, pointing away from `before`. */
function drawHead(group, before, tip) {
  const degrees = (Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI;
  const transform = `translate(${tip.x} ${tip.y}) rotate(${degrees})`;
  shape(group, "path", { d: "M2 0l-9 4.5v-9z", transform, class: "pl-arrowhead" });
}

/** The whole value goes along the trunk. From there, each branch carries its share. */
function travel(layer, { arrow, start, end, trunk, branches }, font, milliseconds) {
  const move = (chip, points, after, duration) => {
    const frames = points.map(({ x, y }) => ({
      transform: `translate(${x}px, ${y}px)`,
      opacity: 1,
    }));
    chip.style.opacity = 0;
    chip.classList.add("pl-moving");
    const direction = arrow.gathers ? "reverse" : "normal";
    const timing = {
      delay: GLIDE * milliseconds + after,
      duration,
      direction,
      easing: "ease-in-out",
    };
    chip.animate(frames, timing).onfinish = () => chip.remove();
  };
  const onBranches = branches.length ? SPLIT * TRAVEL * milliseconds : 0;
  const onTrunk = TRAVEL * milliseconds - onBranches;
  const whole = drawChip(layer, arrow.text, arrow.hue, font);
  move(whole, [start, ...trunk.slice(1, -1), end], arrow.gathers ? onBranches : 0, onTrunk);
  for (const branch of branches) {
    const { share, text, hue } = branch.arrow;
    const piece = drawChip(layer, share || text, hue, Math.max(0.8 * font, 11));
    move(piece, [end, branch.end], arrow.gathers ? 0 : onTrunk, onBranches);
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
