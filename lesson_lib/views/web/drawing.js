// Draws one part of a scene, and the titles, panels and pointers around the parts.

import { STACK_STEP } from "./blocks.js";
import { paintGrid, penFor } from "./cells.js";
import { element, shape } from "./dom.js";
import { isGrid, isListing } from "./message.js";

/** One part's nodes, kept from scene to scene, and drawn again only when the part has changed. */
export class Drawing {
  constructor(underlay, layer, name) {
    this.bitmap = element(underlay, "canvas");
    this.group = shape(layer, "g");
    this.bitmap.dataset.part = name;
    this.group.dataset.part = name;
  }

  /** Return how to paint a grid's bitmap, if that is needed. */
  show(part, changes, palette, room) {
    const { image, ...rest } = part;
    const key = JSON.stringify([rest, changes, room]);
    if (key === this.key && image === this.image) return;
    this.key = key;
    this.image = image;

    const { group } = this;
    const { x, y, width, height, font } = part.frame;
    group.setAttribute("transform", `translate(${x} ${y})`);
    group.setAttribute("font-size", font);
    group.setAttribute("class", `pl-${part.style}`);
    for (const trait of ["editable", "pickable"])
      group.classList.toggle(`pl-${trait}`, Boolean(part[trait]));
    group.replaceChildren();
    shape(group, "rect", { width, height, class: "pl-area" });
    this.bitmap.hidden = !isGrid(part);
    if (image) drawImages(group, part);
    else if (isListing(part)) drawListing(group, part, changes, palette);
    drawDots(group, part, palette);
    drawChart(group, part);
    if (!isGrid(part)) return;
    const pen = penFor(this.bitmap, part.frame, room.density);
    return () => paintGrid(pen, part, changes, palette, room);
  }

  remove() {
    this.bitmap.remove();
    this.group.remove();
  }
}

/** The image holds `depth` maps from top to bottom. Each is cut out, from the back to the front. */
function drawImages(group, { image, pixels, depth, tiled, dots, frame: { width, height } }) {
  for (let map = depth - 1; map >= 0; map--) {
    const card = { x: map * STACK_STEP, y: -map * STACK_STEP, width, height };
    if (!tiled) shape(group, "rect", { ...card, class: "pl-card" });
    const opening = shape(group, "svg", card);
    const whole = {
      y: -map * height,
      width,
      height: depth * height,
      opacity: dots.length ? 0.4 : 1,
    };
    const node = shape(opening, "image", { ...whole, href: image, preserveAspectRatio: "none" });
    node.classList.toggle("pl-shaded", pixels[2] === 4); // a map, through which the page shows
    node.style.imageRendering = width >= 1.5 * pixels[1] ? "pixelated" : "auto";
  }
}

/** Lines of code and words are few, so they stay text that the browser can find. */
function drawListing(group, part, changes, palette) {
  const { width, height, tops, pieces, font } = part.frame;
  if (part.style === "code") shape(group, "rect", { width, height, rx: 6, class: "pl-ground" });
  for (const [row, lines] of pieces.entries()) {
    const band = { y: tops[row] + 1, width, height: tops[row + 1] - tops[row] - 2, rx: 4 };
    const level = changes[row]?.level ?? part.levels[row];
    const fill = changes[row]?.hue || (level < 0 ? palette.negative : part.hue);
    const size = Math.abs(level);
    if (part.style !== "code") shape(group, "rect", { ...band, class: "pl-ground" });
    if (size && part.style === "bar") {
      shape(group, "rect", {
        ...band,
        width: width * size,
        fill,
        "fill-opacity": palette.strongest,
      });
    } else if (size)
      shape(group, "rect", { ...band, fill, "fill-opacity": size * palette.strongest });
    const changed = changes[row]?.text ?? part.texts[row];
    for (const [index, line] of (changed === part.texts[row] ? lines : [changed]).entries()) {
      const y = tops[row] + part.frame.cell[1] / 2 + index * 1.25 * font;
      shape(group, "text", { x: 6, y, class: "pl-cell" }).textContent = line;
    }
  }
}

/** A dot's area is its gradient's size. A negative one is a ring, so that it reads without colour. */
function drawDots(group, { dots, shape: [, cols], frame: { cell } }, palette) {
  for (const [at, dot] of dots.entries()) {
    if (!dot) continue;
    const r = Math.max(0.46 * Math.min(...cell) * Math.sqrt(Math.abs(dot)), 1.6);
    const centre = {
      cx: ((at % cols) + 0.5) * cell[0],
      cy: (Math.floor(at / cols) + 0.5) * cell[1],
    };
    const ring = {
      r: 0.78 * r,
      fill: "none",
      stroke: palette.negative,
      "stroke-width": Math.max(0.44 * r, 1),
    };
    shape(group, "circle", { ...centre, ...(dot > 0 ? { r, fill: palette.gradient } : ring) });
  }
}

function drawChart(group, { strokes, labels, frame: { width, height } }) {
  for (const [fractions, hue, thickness, dashes] of strokes) {
    const points = fractions.map(([x, y]) => [x * width, y * height]).join(" ");
    const line = {
      fill: "none",
      stroke: hue,
      "stroke-width": thickness,
      "stroke-dasharray": dashes,
    };
    shape(group, "polyline", {
      points,
      ...(thickness ? line : { fill: hue, "fill-opacity": 0.18 }),
    });
  }
  for (const [[x, y], text, align] of labels) {
    shape(group, "text", { x: x * width, y: y * height, "text-anchor": align }).textContent = text;
  }
}

export function drawPage(layer, { panels, pointers, texts }) {
  layer.replaceChildren();
  for (const panel of panels) shape(layer, "rect", { ...panel, rx: 10, class: "pl-panel" });
  for (const { x, y, degrees } of pointers) {
    const transform = `translate(${x} ${y}) rotate(${degrees})`;
    shape(layer, "path", { d: "M-5 0H5M1 -4L5 0L1 4", transform, class: "pl-pointer" });
  }
  for (const { text, className, x, y, align = "middle" } of texts) {
    shape(layer, "text", { x, y, class: className, "text-anchor": align }).textContent = text;
  }
}
