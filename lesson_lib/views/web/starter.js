// Starts a widget's script on the model of its owner. views/scripted.py says why.

import { watchKernel } from "./kernel.js";
import "./keys.js";

const addresses = new Map(); // by source, so that all widgets share one copy of each script

/** Give each script an address, which those after it import. Return the last one's address. */
function linkScripts(sources) {
  const linked = [];
  for (let [name, source] of Object.entries(sources)) {
    for (const earlier of linked) {
      source = source.replaceAll(`"./${earlier.name}"`, `"${earlier.address}"`);
    }
    if (!addresses.has(source)) {
      addresses.set(source, URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
    }
    linked.push({ name, address: addresses.get(source) });
  }
  return linked.at(-1).address;
}

function addStyles(css) {
  const added = [...document.head.querySelectorAll("style.pl-styles")];
  if (added.some((style) => style.textContent === css)) return;
  const style = document.createElement("style");
  style.className = "pl-styles";
  style.textContent = css;
  document.head.append(style);
}

async function render({ model: starter, el }) {
  addStyles(starter.get("css"));
  const [owner, script] = await Promise.all([
    starter.widget_manager.get_model(starter.get("owner")),
    import(linkScripts(JSON.parse(starter.get("scripts")))),
  ]);
  const model = {
    get: (name) => owner.get(name),
    set: (name, value) => owner.set(name, value),
    save_changes: () => owner.save_changes(),
    send: (content, callbacks, buffers) => owner.send(content, callbacks, buffers),
    on: (event, listener) => owner.on(event, listener, el),
  };
  const close = script.default.render({ model, el });
  const stopWatching = watchKernel(owner, (state) => {
    el.dataset.kernel = state; // notebook.css then hides a figure that could not follow its controls
  });
  return () => {
    stopWatching();
    owner.off(null, null, el);
    close?.();
  };
}

export default { render };
