// This runs before JupyterLite, which would load for ever where the browser blocks its storage.
try {
  localStorage.getItem("");
} catch {
  window.stop();
  document.documentElement.innerHTML = `
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Pooling lessons</title>
    <body style="max-width: 32em; margin: 3em auto; padding: 0 1em; font: 18px/1.5 sans-serif">
      <p>The notebook cannot start here, because the browser does not let it save your work.</p>
      <p>Open it in a new tab: <a target="_blank" style="overflow-wrap: anywhere"></a></p>
      <p>If you see this message there too, allow cookies and site data for this site.</p>
    </body>`;
  const link = document.querySelector("a");
  link.href = location.href;
  link.textContent = location.href; // a frame may forbid new tabs, and this can still be copied
}
