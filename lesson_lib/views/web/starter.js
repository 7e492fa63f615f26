// Starts a widget's script on the model of its owner. views/scripted.py says why.

import "./keys.js";

async function render({ model: starter, el }) {
  const [url, css] = [starter.get("url"), starter.get("css")];
  if (
    ![...document.head.querySelectorAll("style.pl-styles")].some(
      (style) => style.textContent === css,
    )
  ) {
    document.head.append(
      Object.assign(document.createElement("style"), { className: "pl-styles", textContent: css }),
    );
  }
  const [owner, module] = await Promise.all([
    starter.widget_manager.get_model(starter.get("owner")),
    import(url),
  ]);
  const model = {
    get: (name) => owner.get(name),
    set: (name, value) => owner.set(name, value),
    save_changes: () => owner.save_changes(),
    send: (content, callbacks, buffers) => owner.send(content, callbacks, buffers),
    on: (event, listener) => owner.on(event, listener, el),
  };
  const close = module.default.render({ model, el });
  return () => {
    owner.off(null, null, el);
    close?.();
  };
}

export default { render };
