// Saves the picture on screen as a PNG, with its caption. It needs no Python.

const ZOOM = 3;
const MARGIN = 16;
const STYLES = [
  ...[
    "fill",
    "fill-opacity",
    "stroke",
    "stroke-width",
    "stroke-opacity",
    "stroke-dasharray",
    "stroke-linecap",
  ],
  ...["font-family", "font-size", "font-weight", "text-anchor", "dominant-baseline", "white-space"],
  ...["paint-order", "filter", "image-rendering"],
];

/** Download what a Canvas shows. */
export async function savePicture(canvas, filename) {
  const picture = await pictureOf(canvas);
  const blob = await new Promise((resolve) => picture.toBlob(resolve));
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(blob),
    download: filename,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** A bitmap of the stage and the words, cut to what they cover. */
async function pictureOf(canvas) {
  const { stage, words } = canvas;
  const room = stage.room;
  stage.room = { ...room, density: ZOOM }; // the grids are bitmaps, so they are painted again, finer
  canvas.light();
  const origin = stage.svg.getBoundingClientRect();
  const pieces = piecesOf(words.caption, origin);
  const drawn = stage.svg.getBBox();
  const left = Math.min(drawn.x, ...pieces.map((piece) => piece.left)) - MARGIN;
  const right = Math.max(drawn.x + drawn.width, ...pieces.map((piece) => piece.right)) + MARGIN;
  const top = drawn.y - MARGIN;
  const bottom = Math.max(drawn.y + drawn.height, ...pieces.map((piece) => piece.bottom)) + MARGIN;

  const picture = Object.assign(document.createElement("canvas"), {
    width: ZOOM * (right - left),
    height: ZOOM * (bottom - top),
  });
  const pen = picture.getContext("2d");
  pen.fillStyle = getComputedStyle(words.alert).getPropertyValue("--pl-page");
  pen.fillRect(0, 0, picture.width, picture.height);
  pen.scale(ZOOM, ZOOM);
  pen.translate(-left, -top);
  for (const grid of stage.underlay.querySelectorAll("canvas:not([hidden])")) {
    pen.drawImage(
      grid,
      ...["left", "top", "width", "height"].map((side) => Number.parseFloat(grid.style[side])),
    );
  }
  const shapes = imageOf(stage.svg, origin);
  stage.room = room;
  canvas.light();
  await shapes.decode();
  pen.drawImage(shapes, 0, 0, origin.width, origin.height);
  pen.textBaseline = "middle";
  for (const piece of pieces) {
    pen.font = piece.font;
    pen.fillStyle = piece.colour;
    pen.fillText(piece.text, piece.left, piece.middle);
  }
  return picture;
}

/** An SVG in an image sees no style sheet, so each node takes its styles along. */
function imageOf(svg, { width, height }) {
  const copy = svg.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  for (const [index, node] of svg.querySelectorAll("*").entries()) {
    const style = getComputedStyle(node);
    for (const name of STYLES) copies[index].style.setProperty(name, style.getPropertyValue(name));
  }
  copy.querySelector(".pl-cursor")?.remove();
  copy.removeAttribute("style");
  copy.setAttribute("viewBox", `0 0 ${width} ${height}`);
  copy.setAttribute("width", ZOOM * width);
  copy.setAttribute("height", ZOOM * height);
  const source = encodeURIComponent(new XMLSerializer().serializeToString(copy));
  return Object.assign(new Image(), { src: `data:image/svg+xml,${source}` });
}

/** Each word of the caption, with its look and its place. A word never spans two lines. */
function piecesOf(caption, origin) {
  const pieces = [];
  const range = document.createRange();
  const nodes = document.createTreeWalker(caption, NodeFilter.SHOW_TEXT);
  const shift = origin.bottom - caption.getBoundingClientRect().top - origin.top; // it may be stuck higher
  while (nodes.nextNode()) {
    const node = nodes.currentNode;
    const { fontWeight, fontSize, fontFamily, color } = getComputedStyle(node.parentElement);
    for (const word of node.data.matchAll(/\S+/g)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const [box] = range.getClientRects();
      pieces.push({
        text: word[0],
        font: `${fontWeight} ${fontSize} ${fontFamily}`,
        colour: color,
        left: box.left - origin.left,
        right: box.right - origin.left,
        middle: box.top + box.height / 2 + shift,
        bottom: box.bottom + shift,
      });
    }
  }
  return pieces;
}
