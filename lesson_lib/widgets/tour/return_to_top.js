// Scrolls a notebook to its first cell, once. Its other half is return_to_top.py.

function render({ model, el }) {
  if (model.get("done")) return;
  const sighting = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    sighting.disconnect();
    model.set("done", true);
    model.save_changes();
    el.closest(".jp-WindowedPanel-outer")?.scrollTo({ top: 0, behavior: "instant" });
  });
  sighting.observe(el);
  return () => sighting.disconnect();
}

export default { render };
