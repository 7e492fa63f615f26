// What a picture depends on besides its scene: its room, the theme, and the screen's density.

/** Call `changed` in the frame after any of them may have changed. Return a function that stops this. */
export function watchSurroundings(root, changed) {
  const soon = () => requestAnimationFrame(changed);
  const [sizes, themes, watching] = [
    new ResizeObserver(soon),
    new MutationObserver(soon),
    new AbortController(),
  ];
  const { signal } = watching;
  sizes.observe(root);
  for (const holder of [document.documentElement, document.body])
    themes.observe(holder, { attributes: true });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", soon, { signal });
  const watchDensity = () => {
    const present = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    for (const react of [soon, watchDensity])
      present.addEventListener("change", react, { signal, once: true });
  };
  watchDensity();
  return () => {
    sizes.disconnect();
    themes.disconnect();
    watching.abort();
  };
}
