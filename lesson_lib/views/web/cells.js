// Paints a grid on a <canvas>: a thousand SVG nodes would hold up a slider.

const LETTER = 6.2; // the least room for one in a cell
const FAINT = 0.55; // the ink of zeros and of padding
const GREY = "#789";
const LONGEST_BITMAP = 4096; // a phone leaves a larger canvas blank
const HATCHINGS = {
  padding: { opacity: 0.22, dashes: [] },
  overhang: { opacity: 0.9, dashes: [1, 4] },
};

/** `changes` has the { text, level, hue, tinted } that replace a cell's own, by its position. */
export function paintGrid(pen, part, changes, palette, { ink, family, dark }) {
  const [wide, tall] = part.frame.cell;
  const gap = Math.min(wide, tall) < 48 ? 2 : 4;
  const radius = 0.14 * Math.min(wide, tall);
  const cells = part.texts.map((text, at) => ({
    x: (at % part.shape[1]) * wide + gap / 2,
    y: Math.floor(at / part.shape[1]) * tall + gap / 2,
    width: wide - gap,
    height: tall - gap,
    radius,
    text,
    level: part.levels[at],
    hue: part.hues[at],
    tinted: part.hues.length > 0,
    hatched: part.hatched[at],
    ...changes[at],
  }));
  for (const cell of cells) {
    if (cell.tinted) tint(pen, cell, dark ? 1.6 * palette.pale : palette.pale);
    else shade(pen, cell, part, palette);
  }
  for (const kind in HATCHINGS) {
    const hatched = cells.filter((cell) => cell.hatched === kind);
    hatch(pen, hatched, HATCHINGS[kind]);
  }
  write(pen, cells, part, ink, family);
}

/** An empty bitmap over the frame, with one pixel for each one of the screen. */
export function penFor(canvas, frame, density) {
  const scale = Math.min(density, LONGEST_BITMAP / Math.max(frame.width, frame.height));
  const width = Math.ceil(frame.width * scale);
  const height = Math.ceil(frame.height * scale);
  // A new bitmap is slow to make, so one that is a little too large is kept.
  const fits = (has, needs) => needs <= has && has <= 1.5 * needs;
  if (!fits(canvas.width, width) || !fits(canvas.height, height))
    Object.assign(canvas, { width, height });
  const pixels = {
    left: frame.x,
    top: frame.y,
    width: canvas.width / scale,
    height: canvas.height / scale,
  };
  for (const side in pixels) canvas.style[side] = `${pixels[side]}px`;
  const pen = canvas.getContext("2d");
  pen.resetTransform();
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.scale(scale, scale);
  pen.lastColour = null;
  return pen;
}

/** A window's cell: plain, pale, solid, or pale with its share filled from below. */
function tint(pen, cell, pale) {
  if (!cell.hue) return fill(pen, cell, GREY, cell.hatched ? 0.04 : 0.12);
  if (cell.level >= 1) return fill(pen, cell, cell.hue, 1);
  fill(pen, cell, cell.hue, pale);
  if (cell.level > 0) fill(pen, lowest(cell, cell.level), cell.hue, cell.level > 0.3 ? 0.4 : 1);
}

/** A cell on the scale of its part, where zero is the page's colour. */
function shade(pen, cell, part, palette) {
  const size = Math.abs(cell.level);
  const hue = cell.level < 0 ? palette.negative : part.hue;
  if (size < 0.2 || part.style === "column") {
    trace(pen, cell, GREY, 0.28);
    pen.stroke();
  }
  if (size && part.style === "column") fill(pen, lowest(cell, size), hue, palette.strongest);
  else if (size) fill(pen, cell, hue, size * palette.strongest);
}

function lowest(cell, share) {
  const height = Math.max(cell.height * share, 2);
  return {
    ...cell,
    y: cell.y + cell.height - height,
    height,
    radius: [0, 0, cell.radius, cell.radius],
  };
}

function fill(pen, cell, colour, opacity) {
  trace(pen, cell, colour, opacity);
  pen.fill();
}

function trace(pen, { x, y, width, height, radius }, colour, opacity) {
  if (pen.lastColour !== colour) Object.assign(pen, { fillStyle: colour, strokeStyle: colour });
  pen.lastColour = colour; // reading a colour's name is slow, and most cells repeat the last one
  pen.globalAlpha = opacity;
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
}

function hatch(pen, cells, { opacity, dashes }) {
  const stripes = ({ x, y, width, height }) =>
    [0.33, 0.78].map((share) => {
      const w = width * share;
      const h = height * share;
      return `M${x} ${y + h}L${x + w} ${y}M${x + width} ${y + height - h}L${x + width - w} ${y + height}`;
    });
  Object.assign(pen, { strokeStyle: GREY, globalAlpha: opacity });
  pen.setLineDash(dashes);
  pen.stroke(new Path2D(cells.flatMap(stripes).join("")));
  pen.setLineDash([]);
}

/** Setting a font or a colour is slow, so the cells that share them are written together. */
function write(pen, cells, { frame, faint_zeros }, ink, family) {
  const isSolid = ({ tinted, hue, level }) => tinted && hue && level >= 1;
  const others = cells.filter((cell) => !isSolid(cell));
  const small = Math.max(11, Math.round(0.75 * frame.font));
  const groups = [
    [others.filter((cell) => !cell.hatched), 400, frame.font, ink],
    [others.filter((cell) => cell.hatched), 400, small, ink],
    [cells.filter(isSolid), 700, frame.font, "#fff"],
  ];
  pen.textAlign = "center";
  for (const [group, weight, size, colour] of groups) {
    if (!group.length) continue;
    pen.font = `${weight} ${size}px ${family}`;
    pen.fillStyle = colour;
    for (const cell of group) {
      const { x, y, width, height, text, hatched, tinted, level } = cell;
      pen.globalAlpha = !isSolid(cell) && (hatched || (faint_zeros && text === "0")) ? FAINT : 1;
      const raised = tinted && level > 0 && level <= 0.3 ? (level * height) / 3 : 0; // clear of its band
      const shown = text.length * LETTER > frame.cell[0] ? "…" : text; // pointing will show it
      pen.fillText(shown, x + width / 2, y + height / 2 + 0.36 * size - raised, width);
    }
  }
}
