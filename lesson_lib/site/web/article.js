// Brings a lesson's figures and guesses to life. Each starts from what site/article.py put in it.

import { element } from "./dom.js";
import { Figure } from "./figure.js";
import { drawGuess } from "./guesses.js";
import { start } from "./python.js";

/** Call `arrived` once, when `node` is within a screen of being seen. */
function whenNear(node, arrived) {
  const watcher = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    watcher.disconnect();
    arrived();
  }, { rootMargin: "100% 0px" });
  watcher.observe(node);
}

function drawPicture(node, name, opening) {
  node.classList.add("pl-view");
  const bars = element(node, "div", "bars");
  const arrange = (reply) => {
    while (bars.children.length < reply.bars.length) element(bars, "div", "controls");
    return [...bars.children].map((box, at) => [box, reply.bars[at] ?? []]);
  };
  const figure = new Figure(name, node, arrange, opening.kind === "still");
  figure.show(opening);
  node.append(...node.querySelectorAll("figcaption"));
  const { alt } = node.querySelector(".stored img");
  if (opening.kind === "still") return figure.canvas.stage.svg.setAttribute("aria-label", alt);
  node.setAttribute("aria-label", `At the start: ${alt}`);
  whenNear(node, () => figure.prepare());
}

if (document.querySelector("figure.app")) start();
for (const node of document.querySelectorAll("[data-figure]")) {
  const opening = JSON.parse(node.querySelector("script").textContent);
  if (opening.kind === "form") drawGuess(node, opening);
  else drawPicture(node, node.dataset.figure, opening);
  node.classList.add("drawn");
}
