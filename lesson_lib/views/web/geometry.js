// The pixels of boxes and arrows, once the parts have their frames. views/routes.py is its twin.

import { isGrid } from "./message.js";

const LIFT = 26; // how far a path rises above its ends
const HIGHEST = 22; // a chip stays this far below the top of the picture
const LANE = 38; // between the chips of paths that cross one gap
const DOT_SPACING = 5.5;
const CLEARANCE = 4; // a dot nearer than this to a digit would read as a decimal point
const SAMPLES = 12; // points in each half of a path

/** The visible pixels of a box of cells, or null. */
export function outline(scene, box) {
  const part = scene.byName.get(box.name);
  if (!part?.frame) return null;
  const { origin, shape, frame } = part;
  const top = Math.max(box.top - origin[0], 0);
  const left = Math.max(box.left - origin[1], 0);
  const bottom = Math.min(box.bottom - origin[0] + 1, shape[0]);
  const right = Math.min(box.right - origin[1] + 1, shape[1]);
  if (top >= bottom || left >= right) return null;
  const edge = (row) => frame.tops?.[row] ?? row * frame.cell[1];
  const x = frame.x + left * frame.cell[0];
  return {
    x,
    y: frame.y + edge(top),
    width: (right - left) * frame.cell[0],
    height: edge(bottom) - edge(top),
  };
}

/** The cell under a point, as a spot, or undefined. */
export function spotAt(scene, x, y) {
  for (const { name, origin, frame } of scene.parts) {
    if (!frame) continue;
    const across = x - frame.x;
    const down = y - frame.y;
    if (across < 0 || across >= frame.width || down < 0 || down >= frame.height) continue;
    const row = frame.tops
      ? frame.tops.findLastIndex((top) => top <= down)
      : Math.floor(down / frame.cell[1]);
    return [name, origin[0] + row, origin[1] + Math.floor(across / frame.cell[0])];
  }
}

/**
 * The path of arrows that leave one box for one part. Its trunk passes a summit between the two
 * parts. With several targets it ends at a hub among them, and a short branch goes into each.
 * Where several `lanes` cross one gap, this is the one numbered `lane`.
 */
export function route(scene, arrows, lane = 0, lanes = 1) {
  const source = outline(scene, arrows[0].source);
  const shown = arrows.filter((arrow) => outline(scene, arrow.target));
  if (!source || !shown.length) return null;
  const targets = shown.map((arrow) => outline(scene, arrow.target));
  const start = middleOf(source);
  const hull = hullOf(targets);
  const hub = hubOf(targets, hull);
  const end = hub ?? middleOf(hull);
  const from = scene.byName.get(shown[0].source.name).frame;
  const to = scene.byName.get(shown[0].target.name).frame;
  const sideBySide = from.x + from.width <= to.x || to.x + to.width <= from.x;
  const summit = (sideBySide ? summitAcross : summitDown)(from, to, start, end, lane, lanes);
  const bendFor = ({ x, y }) =>
    sideBySide ? { x: (x + summit.x) / 2, y: summit.y } : { x: summit.x, y: (y + summit.y) / 2 };
  const splits = targets.length > 1;
  const last = hub ?? (splits ? rim(hull, summit, 0) : rim(hull, bendFor(end), 0.1));
  const rising = curve(rim(source, bendFor(start), 0.1), bendFor(start), summit);
  const trunk = [...rising, ...curve(summit, bendFor(splits ? last : end), last).slice(1)];
  const branches = shown.map((arrow, at) => ({
    arrow,
    end: middleOf(targets[at]),
    tip: rim(targets[at], end, 0.4),
  }));
  return { arrow: shown[0], start, end, summit, trunk, hub, branches: splits ? branches : [] };
}

/**
 * The corner between cells that is nearest to the targets' mean, where a hub hides no number.
 * A full block with a middle cell, such as 1×1 or 3×3, has none: the trunk ends at its edge.
 */
function hubOf(targets, hull) {
  const [{ width, height }] = targets;
  const cols = Math.round(hull.width / width);
  const rows = Math.round(hull.height / height);
  if (rows * cols <= targets.length && (rows * cols) % 2) return null;
  const corner = (axis, side) => {
    const mean = targets.reduce((sum, target) => sum + middleOf(target)[axis], 0) / targets.length;
    return hull[axis] + side * Math.floor((mean - hull[axis]) / side + 0.49);
  };
  return { x: corner("x", width), y: corner("y", height) };
}

function hullOf(boxes) {
  const x = Math.min(...boxes.map((box) => box.x));
  const y = Math.min(...boxes.map((box) => box.y));
  const width = Math.max(...boxes.map((box) => box.x + box.width)) - x;
  const height = Math.max(...boxes.map((box) => box.y + box.height)) - y;
  return { x, y, width, height };
}

function summitAcross(from, to, start, end, lane, lanes) {
  const x = (Math.min(from.x + from.width, to.x + to.width) + Math.max(from.x, to.x)) / 2;
  const lifted = Math.min(start.y, end.y) - LIFT - 0.08 * Math.abs(start.x - end.x);
  const first = lanes > 1 ? end.y - ((lanes - 1) / 2) * LANE : lifted;
  return { x, y: Math.max(first, HIGHEST) + lane * LANE };
}

/** The title of the lower part lies in the gap, so the summit keeps to the right of it. */
function summitDown(from, to, start, end, lane, lanes) {
  const y = (Math.min(from.y + from.height, to.y + to.height) + Math.max(from.y, to.y)) / 2;
  const lower = from.y > to.y ? from : to;
  const straight = (start.x + end.x) / 2 + LIFT / 3 - ((lanes - 1) / 2) * LANE;
  const first = lower.titleWidth ? lower.x + (lower.width + lower.titleWidth + LANE) / 2 : straight;
  return { x: first + lane * LANE, y };
}

/** Evenly spaced points of a line, except those that would lie on a number or a title. */
export function dotsAlong(scene, points, spacing = DOT_SPACING) {
  const dots = [];
  let ahead = 0; // from the start of this piece of the line to the next dot
  for (const [index, to] of points.slice(1).entries()) {
    const from = points[index];
    const length = Math.hypot(to.x - from.x, to.y - from.y);
    for (; ahead < length; ahead += spacing) {
      const share = ahead / length;
      dots.push({ x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) });
    }
    ahead -= length;
  }
  const clear = dots.map((dot) => !isOnNumber(scene, dot) && !isOnTitle(scene, dot));
  // One dot alone between two numbers would read as a multiplication sign.
  return dots.filter((_, at) => clear[at] && (clear[at - 1] || clear[at + 1]));
}

function isOnTitle({ parts }, { x, y }) {
  return parts.some(({ frame }) => {
    if (!frame || y > frame.y - 6 || y < frame.y - frame.titleHeight) return false;
    return Math.abs(x - frame.x - frame.width / 2) < frame.titleWidth / 2 + 3;
  });
}

function isOnNumber(scene, { x, y }) {
  const [name, row, col] = spotAt(scene, x, y) ?? [];
  const part = scene.byName.get(name);
  if (!part || !isGrid(part)) return false;
  const { frame, origin, shape, texts } = part;
  const letters = texts[(row - origin[0]) * shape[1] + col - origin[1]].length;
  const fromMiddle = (offset, side) => Math.abs((offset % side) - side / 2);
  return (
    fromMiddle(x - frame.x, frame.cell[0]) < 0.3 * frame.font * letters + CLEARANCE &&
    fromMiddle(y - frame.y, frame.cell[1]) < 0.36 * frame.font + CLEARANCE
  );
}

function middleOf({ x, y, width, height }) {
  return { x: x + width / 2, y: y + height / 2 };
}

/** A point just inside a box, on the side of `towards`. There a path leaves the number readable. */
function rim(box, towards, inset) {
  const middle = middleOf(box);
  const across = towards.x - middle.x;
  const down = towards.y - middle.y;
  const reach = (side) => ((1 - inset) * side) / 2;
  const share = Math.min(
    reach(box.width) / Math.abs(across),
    reach(box.height) / Math.abs(down),
    1,
  );
  return { x: middle.x + share * across, y: middle.y + share * down };
}

/** Points on a quadratic Bézier curve. */
function curve(start, bend, end) {
  return Array.from({ length: SAMPLES + 1 }, (_, index) => {
    const t = index / SAMPLES;
    const mix = (axis) =>
      (1 - t) ** 2 * start[axis] + 2 * t * (1 - t) * bend[axis] + t ** 2 * end[axis];
    return { x: mix("x"), y: mix("y") };
  });
}
