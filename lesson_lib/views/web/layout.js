// Where everything goes: centred, and as large as the room allows. Rows that are too wide wrap.
// views/layout.py does this for saved figures.

import { columnBlock, LINE, partBlock, sum } from "./blocks.js";

const MARGIN = 8;
const ROW_GAP = 16;
const WIDE = 780; // in less room, a scene's `narrow` rows are used
const SMALL_ZOOM = 0.72; // a row wraps if it does not fit at this zoom
const LEAST_ZOOM = 0.3;
const JOINED_GAIN = 1.05; // rows that fit apart are joined only for this much more zoom
const JOINED_ALLOWANCE = 0.15; // how far joined rows may go below the room's least zoom
const WIDEST_TITLE = 210;
const STAGE_GAP = 26; // for an arrow

/** Give each part a `frame`. Return the page: its size, and its texts, panels and stage arrows. */
export function arrange(scene, surroundings) {
  const room = { ...surroundings, width: surroundings.width - 2 * MARGIN };
  let rows = scene.rows;
  if (room.width < WIDE && scene.narrow.length) rows = scene.narrow.map((items) => ({ items }));
  const plan = joinedOrApart(scene, rows, room);
  const width = Math.max(plan.width, room.width) + 2 * MARGIN;
  const page = { width, height: plan.height + 2 * MARGIN, texts: [], panels: [], pointers: [] };
  let top = MARGIN;
  for (const line of plan.lines) {
    line.place(width / 2, top, page);
    top += line.height + ROW_GAP;
  }
  return page;
}

/** The last two rows share a line if the scene allows it, and the picture gains by it. */
function joinedOrApart(scene, rows, room) {
  const apart = bestPlan(scene, rows, room);
  const mayJoin =
    scene.joins && rows.length > 1 && rows.at(-1).items.length === rows.at(-2).items.length;
  if (!mayJoin) return apart;

  const lastRow = { items: rows.slice(-2).flatMap((row) => row.items) };
  const joined = bestPlan(scene, [...rows.slice(0, -2), lastRow], room);
  const gains = apart.height > room.height || joined.zoom > JOINED_GAIN * apart.zoom;
  const savesLines = joined.lines.length < apart.lines.length;
  const isReadable = joined.zoom >= room.leastZoom - JOINED_ALLOWANCE;
  return gains && savesLines && isReadable ? joined : apart;
}

/** The largest zoom that needs no more lines than a small one does. */
function bestPlan(scene, rows, room) {
  const stages = new Map(
    rows.filter((row) => row.flow).map((row) => [row, stagesLine(scene, row, room)]),
  );
  const planAt = (zoom) => {
    const blocks = rows.map((row) => (row.flow ? [] : blocksOf(scene, row.items, zoom, room)));
    const gap = scene.gap * Math.min(zoom, 1.2);
    const lines = rows.flatMap(
      (row, index) => stages.get(row) ?? rowLines(blocks[index], blocks, gap, room),
    );
    const width = Math.max(0, ...lines.map((line) => line.width));
    return {
      zoom,
      lines,
      width,
      height: sum(lines.map((line) => line.height)) + ROW_GAP * Math.max(lines.length - 1, 0),
    };
  };
  const fewest = planAt(SMALL_ZOOM).lines.length;
  const fits = ({ zoom, lines, width, height }) =>
    lines.length <= fewest &&
    width <= room.width + 0.5 &&
    (height <= room.height || zoom <= room.leastZoom);
  return planAt(largest(LEAST_ZOOM, room.mostZoom, (zoom) => fits(planAt(zoom))));
}

/** The largest number between two ends that passes a test, found by halving. */
function largest(least, most, passes) {
  if (passes(most)) return most;
  let low = least;
  let high = most;
  while (high - low > 0.02) {
    const middle = (low + high) / 2;
    if (passes(middle)) low = middle;
    else high = middle;
  }
  return low;
}

/** In little room, titles wrap so that the row need not. */
function blocksOf(scene, items, zoom, room) {
  const textWidth = Math.min(
    Math.max(room.width / items.length - scene.gap, 84),
    WIDEST_TITLE * room.unit,
  );
  return items.map((item) =>
    item.parts
      ? columnBlock(item, scene, zoom, room, textWidth)
      : partBlock(scene.byName.get(item), zoom, room, textWidth),
  );
}

/** One line, in columns with the rows of equal length; or, if that is too wide, several even lines. */
function rowLines(blocks, rows, gap, room) {
  const fits = (widths) => sum(widths) + gap * (widths.length - 1) <= room.width + 0.5;
  const widthsOf = (some) => some.map((block) => block.width);
  const alike = rows.filter((row) => row.length === blocks.length);
  const shared = blocks.map((_, column) => Math.max(...alike.map((row) => row[column].width)));
  if (!blocks.length) return [];
  if (fits(shared)) return [lineOf(blocks, shared, gap, room)];
  for (let count = 1; ; count++) {
    const each = Math.ceil(blocks.length / count);
    const groups = [];
    for (let first = 0; first < blocks.length; first += each)
      groups.push(blocks.slice(first, first + each));
    if (each === 1 || groups.every((group) => fits(widthsOf(group)))) {
      return groups.map((group) => lineOf(group, widthsOf(group), gap, room));
    }
  }
}

/** Spare room widens the gaps. Columns line up their headings, and parts their middles. */
function lineOf(blocks, widths, leastGap, room) {
  const gaps = blocks.length - 1;
  const gap = Math.max(leastGap, Math.min(2.4 * leastGap, (room.width - sum(widths)) / (gaps + 1)));
  const bands = sharedBands(blocks);
  const place = (centre, top, page) => {
    let left = centre - (sum(widths) + gaps * gap) / 2;
    for (const [column, block] of blocks.entries()) {
      const x = left + (widths[column] - block.width) / 2;
      const slack = (bands.body - block.bands.body) / 2;
      if (block.isColumn) block.place(x, top, page, bands);
      else block.place(x, top + bands.above - block.bands.above + slack, page);
      left += widths[column] + gap;
    }
  };
  return { width: sum(widths) + gaps * leastGap, height: sum(Object.values(bands)), place };
}

function sharedBands(blocks) {
  const tallest = (band) => Math.max(...blocks.map((block) => block.bands[band]));
  return { above: tallest("above"), body: tallest("body"), below: tallest("below") };
}

/** Stages have a zoom of their own, and run from top to bottom where they do not fit across. */
function stagesLine(scene, { items, flow }, room) {
  const parts = items.map((name) => scene.byName.get(name));
  const blocksAt = (zoom, textWidth) => parts.map((part) => partBlock(part, zoom, room, textWidth));
  const gap = parts.length > 5 ? 0.7 * STAGE_GAP : STAGE_GAP;
  const widthOf = (blocks) => sum(blocks.map((block) => block.width + gap)) - gap;
  for (const share of [1, 0.6]) {
    const textWidth = share * (room.width / parts.length - STAGE_GAP / 2);
    const fits = (zoom) => widthOf(blocksAt(zoom, textWidth)) <= room.width;
    if (fits(0.55))
      return stagesAcross(blocksAt(largest(0.55, 1.3 * room.unit, fits), textWidth), flow, room);
  }
  const pictureWidth = Math.min(0.4 * room.width, 130);
  const widest = Math.max(...blocksAt(1, 0).map((block) => block.body.width));
  return stagesDown(blocksAt(Math.min(1, pictureWidth / widest), 0.5 * room.width), flow, room);
}

function stagesAcross(blocks, flow, room) {
  const bands = sharedBands(blocks);
  const own = sum(blocks.map((block) => block.width));
  const gap = Math.min((room.width - own) / Math.max(blocks.length - 1, 1), 2.5 * STAGE_GAP);
  const width = own + gap * (blocks.length - 1);
  const place = (centre, top, page) => {
    let left = centre - width / 2;
    for (const [index, block] of blocks.entries()) {
      const y = top + bands.above + bands.body / 2;
      if (index)
        page.pointers.push({ x: left - gap / 2, y, degrees: flow === "forward" ? 0 : 180 });
      block.place(left, top, page, bands);
      left += block.width + gap;
    }
  };
  const belowPanels = blocks.some((block) => block.highlighted) ? 10 : 0;
  return { width, height: sum(Object.values(bands)) + belowPanels, place };
}

/** Each picture has its words on its right. */
function stagesDown(blocks, flow, room) {
  const line = LINE * room.unit;
  const wordsOf = (block) => [...block.above, ...block.below];
  const pictures = Math.max(...blocks.map((block) => block.body.width));
  const width = pictures + 16 + Math.max(0, ...blocks.flatMap(wordsOf).map((text) => text.width));
  const heights = blocks.map((block) => Math.max(block.body.height, wordsOf(block).length * line));
  const place = (centre, start, page) => {
    const left = centre - width / 2;
    let top = start;
    for (const [index, block] of blocks.entries()) {
      const middle = top + heights[index] / 2;
      const degrees = flow === "forward" ? 90 : 270;
      if (index) page.pointers.push({ x: left + pictures / 2, y: top - STAGE_GAP / 2, degrees });
      if (block.highlighted)
        page.panels.push({
          x: left - 7,
          y: top - 5,
          width: width + 14,
          height: heights[index] + 10,
        });
      block.body.place(
        left + (pictures - block.body.width) / 2,
        middle - block.body.height / 2,
        page,
      );
      for (const [row, text] of wordsOf(block).entries()) {
        const y = middle + (row + 0.5 - wordsOf(block).length / 2) * line;
        page.texts.push({ ...text, x: left + pictures + 16, y, align: "start" });
      }
      top += heights[index] + STAGE_GAP;
    }
  };
  return { width, height: sum(heights) + STAGE_GAP * (blocks.length - 1), place };
}
