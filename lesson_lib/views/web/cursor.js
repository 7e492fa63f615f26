// Where the keys move the cursor. A spot is a part's name, a row and a column.

import { readBox } from "./message.js";

export const DIRECTIONS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};
const PRESSES_ACROSS = 64; // a picture has too many pixels to cross one at a time

export function neighbour(scene, [name, row, col], [down, across], fine) {
  const part = scene.byName.get(name);
  const stride = part.image && !fine ? Math.ceil(Math.max(...part.shape) / PRESSES_ACROSS) : 1;
  return nearest(part, row + down * stride, col + across * stride);
}

/** The same cell of the next part or, if that has a selection of its own, the middle of that. */
export function inNextPart(scene, [name, row, col], direction) {
  const shown = scene.parts.filter((part) => part.frame);
  const part = shown.at((shown.indexOf(scene.byName.get(name)) + direction) % shown.length);
  const frame = part.pickable && scene.marks.map(readBox).find((mark) => mark.name === part.name);
  if (!frame) return nearest(part, row, col);
  return nearest(
    part,
    Math.ceil((frame.top + frame.bottom) / 2),
    Math.ceil((frame.left + frame.right) / 2),
  );
}

function nearest({ name, origin, shape }, ...cell) {
  return [
    name,
    ...cell.map((at, axis) => Math.max(origin[axis], Math.min(at, origin[axis] + shape[axis] - 1))),
  ];
}
