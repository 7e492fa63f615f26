// A button that takes a photo. The browser decodes, turns and shrinks it, so only pixels travel:
// a whole file can be more than Jupyter's connection accepts, and needs Pillow to be read.

import { button, element } from "./dom.js";

const LONGEST_SIDE = 512;

async function readPhoto(file) {
  const bitmap = await createImageBitmap(file, { imageOrientation: "from-image" });
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) =>
    Math.max(Math.round(side * scale), 1),
  );
  const paper = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
  Object.assign(paper, { fillStyle: "white", imageSmoothingQuality: "high" });
  paper.fillRect(0, 0, width, height);
  paper.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return [width, paper.getImageData(0, 0, width, height).data.buffer];
}

/** `send(name, width, rgba)` gets each photo. One that cannot be read has a width of 0. */
export function uploadButton(parent, label, send) {
  const input = Object.assign(element(parent, "input"), {
    type: "file",
    accept: "image/*",
    hidden: true,
  });
  input.addEventListener("change", async () => {
    const [file] = input.files;
    input.value = ""; // or the same file, chosen again, would be no change
    if (file) send(file.name, ...(await readPhoto(file).catch(() => [0, new ArrayBuffer(0)])));
  });
  return button(parent, label, label, () => input.click());
}

export default {
  render({ model, el }) {
    const send = (name, width, rgba) => model.send({ name, width }, undefined, [rgba]);
    uploadButton(el, model.get("description"), send).className = "jupyter-button";
  },
};
