// A page's exercises, and its buttons for a learner's work. Each loads its scripts only when needed.

const CANNOT_LOAD = "A part of this page could not be loaded. Check your connection, and reload.";

const watcher = new IntersectionObserver(drawThoseNear, { rootMargin: "50% 0px" });
for (const card of document.querySelectorAll(".exercise")) watcher.observe(card);

function drawThoseNear(entries) {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    watcher.unobserve(target);
    import("./exercise.js").then(
      ({ Exercise }) => new Exercise(target),
      () => target.append(CANNOT_LOAD),
    );
  }
}

const work = document.querySelector("#work");
const chooser = work.querySelector("input");
work.querySelector("#download-work").addEventListener("click", () => {
  report((tools) => tools.downloadWork());
});
work.querySelector("#load-work").addEventListener("click", () => chooser.click());
chooser.addEventListener("change", () => {
  const [file] = chooser.files;
  chooser.value = ""; // so that the same file can be chosen again
  if (file) report((tools) => tools.loadWork(file));
});

/** Show the sentence that `action` returns or throws. */
async function report(action) {
  const status = work.querySelector("[role=status]");
  status.textContent = "Please wait.";
  try {
    const tools = await import("./work_file.js").catch(() => {
      throw new Error(CANNOT_LOAD);
    });
    status.textContent = await action(tools);
  } catch (failure) {
    status.textContent = failure.message;
  }
}
