// Brings a lesson's figures and guesses to life. Each starts from what site/article.py put in it.

import { Canvas } from "./canvas.js";
import { element } from "./dom.js";
import { Figure } from "./figure.js";
import { drawGuess } from "./guesses.js";
import { offerToTryAgain } from "./notice.js";
import { Recording, readData, withImages } from "./recording.js";

const LONGEST_TURN = 1000; // milliseconds for which one picture's download holds up the next

async function drawStill(node, opening) {
  const reply = opening.file ? await withImages(await readData(opening.file)) : opening;
  node.classList.add("pl-view", "drawn");
  const canvas = new Canvas(node, () => {}, true);
  canvas.show(JSON.parse(reply.scene), (index) => reply.images[index]);
  canvas.stage.svg.setAttribute("aria-label", node.querySelector(".stored img").alt);
}

async function drawApp(node, opening) {
  const recording = await Recording.load(opening.file);
  const reply = await recording.opening();
  node.classList.add("pl-view", "drawn");
  const boxes = element(node, "div", "bars");
  const arrange = ({ bars }) => {
    while (boxes.children.length < bars.length) element(boxes, "div", "controls");
    return [...boxes.children].map((box, place) => [box, bars[place] ?? []]);
  };
  new Figure(node.dataset.figure, recording, node, arrange).show(reply);
  node.setAttribute("aria-label", `At the start: ${node.querySelector(".stored img").alt}`);
}

async function drawPicture(node, opening) {
  try {
    await (opening.kind === "app" ? drawApp(node, opening) : drawStill(node, opening));
    node.append(...node.querySelectorAll("figcaption"));
  } catch (error) {
    node.classList.remove("drawn");
    node.classList.add("failed"); // so its stored picture is shown
    if (error.name !== "DownloadError") return reportError(error);
    offerToTryAgain(error).then(() => drawPicture(node, opening));
  }
}

function distanceFromScreen(node) {
  if (!node.offsetParent) return Number.MAX_VALUE; // a guess hides it
  const { top, bottom } = node.getBoundingClientRect();
  return Math.max(top - innerHeight, -bottom, 0);
}

/** One at a time, so that on a slow line nothing holds up the figure that the reader sees. */
async function drawNearestFirst(openings) {
  while (openings.size) {
    const nodes = [...openings.keys()];
    const distances = nodes.map(distanceFromScreen);
    const nearest = nodes[distances.indexOf(Math.min(...distances))];
    const drawing = drawPicture(nearest, openings.get(nearest));
    openings.delete(nearest);
    await Promise.race([drawing, new Promise((resolve) => setTimeout(resolve, LONGEST_TURN))]);
  }
}

const pictures = new Map();
for (const node of document.querySelectorAll("[data-figure]")) {
  const opening = JSON.parse(node.querySelector("script").textContent);
  if (opening.kind === "form") {
    drawGuess(node, opening);
    node.classList.add("drawn");
  } else {
    pictures.set(node, opening);
  }
}
drawNearestFirst(pictures);
