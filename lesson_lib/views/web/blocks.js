// How large a part or a column is at one zoom. A zoom scales cells and pictures, and not titles.
// A block has a width, a height, and `place(left, top, page)`, which puts it on the page.

import { isGrid, isListing } from "./message.js";

export const LINE = 19; // the height of a line of a title or a footer
export const STACK_STEP = 6; // from one map of a stack to the next
export const SMALLEST_TEXT = 11;
const LETTER = 0.61; // the width of a digit or a letter of code, in ems
const COLUMN_GAP = 30; // between the parts of a column, for an arrow
const MOST_WIDTHS = 2000;
const widths = new Map();
const ruler = document.createElement("canvas").getContext("2d");

/** A part's name above it and its lines below it. They wrap at `textWidth`, or at its own width. */
export function partBlock(part, zoom, room, textWidth) {
  const body = bodyOf(part, zoom, room);
  const widest = Math.min(Math.max(body.width, textWidth), room.width);
  const above = lines(
    [part.title],
    part.highlighted ? "pl-title pl-accent" : "pl-title",
    widest,
    room,
  );
  const below = footerLines(part.footer, widest, room);
  const labelsBelow = Math.max(0, ...part.labels.map(([[, y]]) => (y - 1) * body.height + 8));
  const placeBody = (left, top) => {
    const titleWidth = Math.max(0, ...above.map((line) => line.width));
    part.frame = {
      ...body,
      ...body.front,
      x: Math.round(left),
      y: Math.round(top) + body.reach,
      titleWidth,
      titleHeight: above.length * LINE * room.unit + 7,
    };
  };
  const picture = { width: body.width, height: body.height + labelsBelow, place: placeBody };
  return titled(above, picture, below, room, part.highlighted);
}

export function columnBlock(column, scene, zoom, room, textWidth) {
  const blocks = column.parts.map((name) =>
    partBlock(scene.byName.get(name), zoom, room, textWidth),
  );
  const width = Math.max(...blocks.map((block) => block.width));
  const widest = Math.max(width, textWidth, 120 * room.unit);
  const above = [
    ...lines([column.title], "pl-title pl-heading", widest, room),
    ...lines([column.subtitle], "pl-faint", widest, room),
  ];
  const place = (left, top, page, spareHeight) => {
    let y = top;
    for (const block of blocks) {
      if (column.grounded && block === blocks.at(-1)) y += spareHeight;
      block.place(left + (width - block.width) / 2, y, page);
      y += block.height + COLUMN_GAP;
    }
  };
  const height = sum(blocks.map((block) => block.height + COLUMN_GAP)) - COLUMN_GAP;
  const block = titled(
    above,
    { width, height, place, startsAtTop: true },
    footerLines(column.footer, widest, room),
    room,
  );
  return { ...block, isColumn: true };
}

/** `place` also takes the heights of the three bands, to line them up with other blocks'. */
function titled(above, body, below, room, highlighted = false) {
  const line = LINE * room.unit;
  const heightOf = (texts) => (texts.length ? texts.length * line + 7 : 0);
  const own = { above: heightOf(above), body: body.height, below: heightOf(below) };
  const inset = highlighted ? 12 : 0;
  const width = Math.max(body.width + inset, ...[...above, ...below].map((text) => text.width));
  const place = (left, top, page, bands = own) => {
    const x = left + width / 2;
    const bottom = top + bands.above + bands.body;
    const slack = body.startsAtTop ? 0 : (bands.body - body.height) / 2;
    body.place(x - body.width / 2, top + bands.above + slack, page, bands.body - body.height);
    for (const [row, text] of above.entries())
      page.texts.push({ ...text, x, y: top + (row + 0.5) * line });
    for (const [row, text] of below.entries())
      page.texts.push({ ...text, x, y: bottom + 7 + (row + 0.5) * line });
    if (highlighted) {
      page.panels.push({
        x: left - 7,
        y: top - 6,
        width: width + 14,
        height: bottom + bands.below - top + 12,
      });
    }
  };
  return {
    width,
    height: own.above + own.body + own.below,
    bands: own,
    place,
    above,
    body,
    below,
    highlighted,
  };
}

function footerLines([first, ...rest], widest, room) {
  return [
    ...lines([first], "pl-footer-line", widest, room),
    ...lines(rest, "pl-faint", widest, room),
  ];
}

/** Break texts between words, so that no line is wider than `widest`. */
function lines(texts, className, widest, { unit, family }) {
  const bold = /heading|accent/.test(className);
  const font = `${bold ? 700 : 400} ${(className === "pl-faint" ? 12.5 : 14) * unit}px ${family}`;
  const widthOf = (text) => measured(text, font);
  const broken = [];
  for (const text of texts.filter(Boolean)) {
    const [first, ...words] = text.split(/(?<!·|^\d) /); // a dot or a digit stays with its word
    broken.push(first);
    for (const word of words) {
      const longer = `${broken.at(-1)} ${word}`;
      if (widthOf(longer) <= widest) broken[broken.length - 1] = longer;
      else broken.push(word.replace("· ", ""));
    }
  }
  return broken.map((text) => ({ text, className, width: widthOf(text) }));
}

/** Each title is asked for at every zoom that is tried, and measuring it is slow. */
function measured(text, font) {
  const key = `${font} ${text}`;
  if (!widths.has(key)) {
    if (widths.size > MOST_WIDTHS) widths.clear();
    ruler.font = font;
    widths.set(key, ruler.measureText(text).width);
  }
  return widths.get(key);
}

/** The size of a part itself, of its cells and of its text. */
function bodyOf(part, zoom, room) {
  if (isListing(part)) return listingBody(part, zoom, room);
  const scale = scaleOf(part, zoom, room);
  const cell = part.cell.map((side) => (isGrid(part) ? Math.round(side * scale) : side * scale));
  if (part.elastic && !part.image) cell[0] = Math.min(cell[0], room.width);
  const front = { width: part.shape[1] * cell[0], height: part.shape[0] * cell[1] };
  const reach = (part.depth - 1) * STACK_STEP;
  const growth = isGrid(part) ? Math.min(scale, scale ** 0.8) : room.unit;
  const font = Math.max(SMALLEST_TEXT, Math.round(part.font * growth));
  return { width: front.width + reach, height: front.height + reach, front, reach, cell, font };
}

/** A grid shrinks only while its numbers fit their cells, and a chart does not shrink. */
function scaleOf(part, zoom, room) {
  if (part.image) return zoom;
  if (!isGrid(part)) return Math.min(Math.max(zoom, 1), 1.3 * room.unit);
  part.longest ??= Math.max(...part.texts.map((text) => text.length));
  const least = Math.max(
    (part.longest * LETTER * SMALLEST_TEXT + 5) / part.cell[0],
    16 / part.cell[1],
  );
  return Math.max(zoom, Math.min(least, 1));
}

/** A line that is wider than the room continues below, so rows may differ in height. */
function listingBody(part, zoom, room) {
  const fitting = Math.min(zoom, 1.15 * room.unit, room.width / part.cell[0]);
  const scale = Math.max(fitting, SMALLEST_TEXT / part.font);
  const font = part.font * scale;
  const width = Math.min(part.cell[0] * scale, room.width);
  const letters = width < room.width ? Infinity : Math.floor((width - 12) / (LETTER * font));
  const pieces = part.texts.map((text) => continued(text, letters));
  const tops = [0];
  for (const { length } of pieces)
    tops.push(tops.at(-1) + part.cell[1] * scale + (length - 1) * 1.25 * font);
  return {
    width,
    height: tops.at(-1),
    reach: 0,
    cell: [width, part.cell[1] * scale],
    font,
    pieces,
    tops,
  };
}

function continued(text, letters) {
  if (text.length <= letters) return [text];
  const indent = Math.min(text.search(/\S/) + 2, Math.floor(letters / 2));
  const space = text.lastIndexOf(" ", letters);
  const cut = space > indent + 2 ? space : letters;
  return [
    text.slice(0, cut),
    ...continued(" ".repeat(indent) + text.slice(cut).trimStart(), letters),
  ];
}

export function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}
