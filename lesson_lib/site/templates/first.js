// This runs before the page is drawn, so that neither the theme nor a stored picture flashes.
const THEME_KEY = "pooling-lessons theme";
const { dataset } = document.documentElement;
if (location.protocol !== "file:") dataset.scripted = ""; // a browser loads no modules from a disk
try {
  dataset.theme = localStorage.getItem(THEME_KEY) ?? "";
} catch {} // storage may be blocked

window.switchTheme = () => {
  const isDark = getComputedStyle(document.documentElement).colorScheme === "dark";
  dataset.theme = isDark ? "light" : "dark";
  try {
    localStorage.setItem(THEME_KEY, dataset.theme);
  } catch {}
};

// An open menu closes on Esc, and when the reader clicks or tabs to something else.
addEventListener("keydown", ({ key }) => {
  const menu = document.querySelector(".menu[open]");
  if (key !== "Escape" || !menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});
for (const leaving of ["pointerdown", "focusin"]) {
  addEventListener(leaving, ({ target }) => {
    const menu = document.querySelector(".menu[open]");
    if (menu && !menu.contains(target)) menu.open = false;
  });
}
