// What a picture depends on besides its scene: its room, the theme, and the screen's density.

/** Call `changed` in the frame after any of them may have changed. Return how to stop this. */
export function watchSurroundings(root, changed) {
  const soon = () => requestAnimationFrame(changed);

  const sizes = new ResizeObserver(soon);
  sizes.observe(root);

  const themes = new MutationObserver(soon);
  themes.observe(document.documentElement, { attributes: true });
  themes.observe(document.body, { attributes: true });

  const media = new AbortController();
  const { signal } = media;
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", soon, { signal });

  // A query can only say that the density has left one value, so each change needs a new query.
  const watchDensity = () => {
    const present = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    present.addEventListener("change", soon, { signal, once: true });
    present.addEventListener("change", watchDensity, { signal, once: true });
  };
  watchDensity();

  return () => {
    sizes.disconnect();
    themes.disconnect();
    media.abort();
  };
}
