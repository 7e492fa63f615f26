// Brings a lesson's figures and guesses to life. Each starts from what site/article.py put in it.

import { Canvas } from "./canvas.js";
import { element } from "./dom.js";
import { Figure } from "./figure.js";
import { drawGuess } from "./guesses.js";
import { withImages } from "./recording.js";

function drawStill(node, reply, alt) {
  const canvas = new Canvas(node, () => {}, true);
  canvas.show(JSON.parse(reply.scene), (index) => reply.images[index]);
  canvas.stage.svg.setAttribute("aria-label", alt);
}

function drawApp(node, reply, alt) {
  const boxes = element(node, "div", "bars");
  const arrange = ({ bars }) => {
    while (boxes.children.length < bars.length) element(boxes, "div", "controls");
    return [...boxes.children].map((box, place) => [box, bars[place] ?? []]);
  };
  const figure = new Figure(node.dataset.figure, reply, node, arrange);
  figure.show(reply);
  node.setAttribute("aria-label", `At the start: ${alt}`);
  return figure;
}

async function drawPicture(node, opening) {
  let reply;
  try {
    reply = await withImages(opening);
  } catch {
    node.classList.add("failed"); // its stored picture is shown
    element(node, "figcaption", "", "This figure could not be loaded. Reload the page to use it.");
    return;
  }
  node.classList.add("pl-view", "drawn");
  const { alt } = node.querySelector(".stored img");
  const figure = opening.kind === "app" ? drawApp(node, reply, alt) : drawStill(node, reply, alt);
  node.append(...node.querySelectorAll("figcaption"));
  await figure?.replies.loadRecording().catch(() => {}); // the figure reports it, once it is used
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
    await Promise.race([drawing, new Promise((resolve) => setTimeout(resolve, 1000))]);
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
