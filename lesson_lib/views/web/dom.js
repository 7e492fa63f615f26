// Making nodes. Text only ever goes in through textContent, so a learner's words stay text.

const SVG = "http://www.w3.org/2000/svg";

export function shape(parent, tag, attributes = {}) {
  const node = document.createElementNS(SVG, tag);
  for (const name in attributes) node.setAttribute(name, attributes[name]);
  return parent.appendChild(node);
}

export function element(parent, tag, className = "", text = "") {
  const node = document.createElement(tag);
  node.className = className;
  node.textContent = text;
  return parent.appendChild(node);
}

export function button(parent, text, label, action) {
  const node = Object.assign(element(parent, "button", "", text), { type: "button", title: label });
  node.setAttribute("aria-label", label);
  node.addEventListener("click", () => {
    node.focus({ preventScroll: true }); // Safari would not, and the keys would go elsewhere
    action();
  });
  return node;
}

/** A button that shows a path of 16 by 16 pixels. */
export function iconButton(parent, path, label, action) {
  const node = button(parent, "", label, action);
  shape(shape(node, "svg", { viewBox: "0 0 16 16", class: "pl-icon" }), "path", { d: path });
  return node;
}

/** Fill a box with lines of text. Pieces between two \x02 characters are bold. */
export function writeLines(parent, lines) {
  parent.replaceChildren();
  for (const line of lines) {
    const paragraph = element(parent, "div", "pl-line");
    for (const [index, piece] of line.split("\x02").entries()) {
      if (piece) element(paragraph, index % 2 ? "b" : "span", "", piece);
    }
  }
}
