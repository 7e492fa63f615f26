// A scene as views/encode.py sends it. views/scene.py says what each field means.

const EMPTY_PART = {
  title: "",
  footer: [],
  texts: [],
  levels: [],
  hues: [],
  dots: [],
  hatched: {},
  exact: {},
  strokes: [],
  labels: [],
};

/** Put back what the message leaves out: the empty fields, and the address of each image. */
export function readScene(message, imageAt) {
  const parts = message.parts.map((part, index) => ({
    ...EMPTY_PART,
    ...part,
    image: part.pixels ? imageAt(index) : null,
  }));
  return { ...message, parts, byName: new Map(parts.map((part) => [part.name, part])) };
}

export function readFocus([lines = [], boxes = [], arrows = [], changes = []] = []) {
  return {
    lines,
    boxes: boxes.map(readBox),
    arrows: arrows.map(([source, target, text, hue, share]) => ({
      source: readBox(source),
      target: readBox(target),
      text,
      hue,
      share,
    })),
    changes: changes.map(([name, row, col, text, level, hue]) => ({
      name,
      row,
      col,
      text,
      level,
      hue,
    })),
  };
}

export function readBox([name, top, left, bottom, right, style, hue]) {
  return { name, top, left, bottom, right, style, hue };
}

/** The box of one spot, which is a part's name, a row and a column. */
export function boxAt([name, row, col], style) {
  return { name, top: row, left: col, bottom: row, right: col, style };
}

export function isListing(part) {
  return ["code", "text", "bar"].includes(part.style);
}

export function isGrid(part) {
  return !part.image && part.texts.length > 0 && !isListing(part);
}

/** Where a cell is in a part's texts and levels, or -1 if the part does not show it. */
export function position(part, row, col) {
  const down = row - part.origin[0];
  const across = col - part.origin[1];
  const shown = down >= 0 && down < part.shape[0] && across >= 0 && across < part.shape[1];
  return shown ? down * part.shape[1] + across : -1;
}
