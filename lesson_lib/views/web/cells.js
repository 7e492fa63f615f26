// A part's cells, and painting them on a <canvas>: a thousand SVG nodes would hold up a slider.

const LETTER = 6.2; // the least room for one in a cell
const FAINT = 0.65; // the ink of zeros and of padding
const LONGEST_BITMAP = 4096; // a phone leaves a larger canvas blank
const HATCHINGS = { padding: { opacity: 0.3, dashes: [] }, overhang: { opacity: 0.9, dashes: [1, 4] } };

/** Each cell's box, text and fill. Where `changes` has a [text, level] at its position, that counts. */
export function cellsOf({ palette: [negative, , strongest] }, part, changes) {
  const { style, cell: [wide, tall], shape: [, cols] } = part;
  const inset = style === "code" ? 0 : 1;
  return part.texts.map((finished, at) => {
    const [text, level] = changes[at] ?? [finished, part.levels[at]];
    const [x, y] = [(at % cols) * wide + inset, Math.floor(at / cols) * tall + inset];
    const box = { x, y, width: wide - 2 * inset, height: tall - 2 * inset };
    const [filled, size] = [{ ...box }, Math.abs(level)];
    if (style === "bar") filled.width *= size;
    if (style === "column") [filled.y, filled.height] = [y + box.height * (1 - size), box.height * size];
    const opacity = strongest * (style === "shade" ? size : Math.sign(size));
    return { box, text, filled, opacity, hue: level < 0 ? negative : part.hue, hatched: part.hatched[at] };
  });
}

/** Paint a grid of numbers, with one pixel of the bitmap for each one of the screen. */
export function paintGrid(canvas, part, cells, { zoom, density, ink, family }) {
  const [width, height] = [part.shape[1] * part.cell[0], part.shape[0] * part.cell[1]];
  const scale = Math.min(zoom * density, LONGEST_BITMAP / Math.max(width, height));
  makeRoom(canvas, Math.ceil(width * scale), Math.ceil(height * scale));
  const pixels = { left: part.corner[0], top: part.corner[1], width: canvas.width / scale, height: canvas.height / scale };
  for (const side in pixels) canvas.style[side] = `${pixels[side] * zoom}px`;

  const pen = canvas.getContext("2d");
  pen.resetTransform();
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.scale(scale, scale);
  fill(pen, cells, ({ box }) => [box, "#888", 0.12]);
  for (const kind in HATCHINGS) hatch(pen, cells.filter(({ hatched }) => hatched === kind), HATCHINGS[kind]);
  fill(pen, cells, ({ filled, hue, opacity }) => [filled, hue, opacity]);
  Object.assign(pen, { fillStyle: ink, textAlign: "center" });
  write(pen, cells, part, family);
}

/** A new bitmap is slow to make, so one that is a little too large is kept. */
function makeRoom(canvas, width, height) {
  const fits = (has, needs) => needs <= has && has <= 1.5 * needs;
  if (!fits(canvas.width, width) || !fits(canvas.height, height)) Object.assign(canvas, { width, height });
}

function fill(pen, cells, paintOf) {
  for (const [{ x, y, width, height }, colour, opacity] of cells.map(paintOf)) {
    [pen.fillStyle, pen.globalAlpha] = [colour, opacity];
    pen.fillRect(x, y, width, height);
  }
}

function hatch(pen, cells, { opacity, dashes }) {
  Object.assign(pen, { strokeStyle: "#888", globalAlpha: opacity });
  pen.setLineDash(dashes);
  const stripes = ({ box: { x, y, width, height } }) =>
    [0.2, 0.5, 0.83].map((share) => {
      const [w, h] = [width * share, height * share];
      return `M${x} ${y + h}L${x + w} ${y}M${x + width} ${y + height - h}L${x + width - w} ${y + height}`;
    });
  pen.stroke(new Path2D(cells.flatMap(stripes).join("")));
}

function write(pen, cells, part, family) {
  let font;
  for (const { box, text, hatched } of cells) {
    const size = hatched ? 11 : part.font;
    if (size !== font) pen.font = `${size}px ${family}`; // setting it is slow
    font = size;
    pen.globalAlpha = hatched || text === "0" ? FAINT : 1;
    const shown = text.length * LETTER > part.cell[0] ? "…" : text; // pointing will show it
    pen.fillText(shown, box.x + box.width / 2, box.y + box.height / 2 + 0.36 * size);
  }
}
