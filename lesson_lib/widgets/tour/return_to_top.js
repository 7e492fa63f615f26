// Scrolls a notebook to its first cell, once. Its other half is return_to_top.py.

const PATIENCE = 10_000; // milliseconds; a reader who arrives here later came by scrolling

function render({ model, el }) {
  if (model.get("done")) return;
  model.set("done", true);
  model.save_changes();
  const sighting = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    sighting.disconnect();
    el.closest(".jp-WindowedPanel-outer")?.scrollTo({ top: 0, behavior: "instant" });
  });
  sighting.observe(el);
  setTimeout(() => sighting.disconnect(), PATIENCE);
}

export default { render };
