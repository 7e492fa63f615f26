// Joins the controls, the canvas and the address to Python, which runs in worker.js.

import { Canvas } from "./canvas.js";
import { Controls } from "./controls.js";

const find = (selector) => document.querySelector(selector);
const opening = JSON.parse(find("#opening").textContent);
const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
const waiting = []; // the first is with Python now
let cursor = null;
let address = location.hash;

/** Ask Python. A newer value replaces one that still waits, so that a fast drag keeps up. */
function ask(kind, value, pixels = new ArrayBuffer(0)) {
  const key = kind === "moved" ? value[0] : kind;
  const last = waiting.length > 1 && waiting.at(-1);
  if (last?.key === key && kind !== "edited" && !pixels.byteLength) waiting.pop();
  waiting.push({ key, request: { kind, value, cursor }, pixels });
  if (waiting.length === 1) worker.postMessage(waiting[0]);
}

const controls = new Controls((key, value, pixels) => ask("moved", [key, value], pixels));
const canvas = new Canvas(find("#picture"), (what, value) => {
  if (what === "cursor") cursor = value;
  else if (what !== "pinned") ask(what, value);
});

function show({ scene, images, details, bars, message, onPhoto }) {
  if (details) return canvas.addDetails(JSON.parse(details));
  const busy = new Set(waiting.map(({ key }) => key));
  const drags = ({ kind }) => kind === "switch" || kind === "slider";
  const [first, ...rest] = bars;
  controls.show(find("#sliders .controls"), first.filter(drags), busy);
  controls.show(find("#others .controls"), [...first.filter((control) => !drags(control)), ...rest.flat()], busy);
  find("#numbers").setAttribute("aria-pressed", !onPhoto);
  find("#photo").setAttribute("aria-pressed", onPhoto);
  canvas.show(JSON.parse(scene), (index) => images[index]);
  canvas.warn(message);
}

function say(words) {
  find("#loading").hidden = false;
  find("#loading span").textContent = words;
}

function open() {
  const loading = !document.body.hasAttribute("data-live");
  if (loading && location.hash) say("Loading Python for this link's setting. Until then, this is the usual example.");
  ask("opened", location.hash);
}

worker.onerror = () => say("Python could not start. Serve this folder from a web server, in a current browser.");
worker.onmessage = ({ data }) => {
  if (data.fetched) {
    find("progress").value += (0.9 * data.fetched) / opening.bytes; // starting it takes the rest
    return;
  }
  const { request } = waiting.shift();
  if (waiting.length) worker.postMessage(waiting[0]);
  if (data.failure) return say(`Something failed: ${data.failure} Reload the page to try again.`);
  for (const fieldset of document.querySelectorAll("fieldset:disabled")) fieldset.disabled = false;
  find("#loading").hidden = true;
  if (!document.body.hasAttribute("data-live")) controls.rows.clear(); // another Python gave those their keys
  document.body.toggleAttribute("data-live", true);
  show(data);
  if (data.address && request.kind !== "opened") keep(`#${data.address}`);
};

/** Put the state in the address, though not at every frame of a drag, which browsers refuse. */
function keep(hash) {
  address = hash;
  keep.timer ??= setTimeout(() => {
    keep.timer = null;
    history.replaceState(null, "", address || location.pathname);
  }, 120);
}

addEventListener("hashchange", () => {
  address = location.hash;
  open();
  find("#picture").scrollIntoView({ block: "nearest", behavior: "smooth" });
});
find("#numbers").onclick = () => ask("tab", false);
find("#photo").onclick = () => ask("tab", true);
find("#theme").onclick = () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
};
find("#share").hidden = !navigator.clipboard; // a plain http host has none
find("#share").onclick = async ({ target }) => {
  await navigator.clipboard.writeText(new URL(address, location).href);
  target.textContent = "Copied";
  setTimeout(() => Object.assign(target, { textContent: "Copy link" }), 1500);
};

opening.replies.forEach(show);
worker.postMessage({ runtime: new URL(opening.runtime, location).href, packages: opening.packages });
open();
