// A JupyterLab extension that keeps a learner's work where there is no server to do so.

(() => {
  const NAME = "pooling-lessons-lite";
  const WIDGET_VIEW = "application/vnd.jupyter.widget-view+json";
  const KERNEL = { display_name: "Python 3 (ipykernel)", language: "python", name: "python3" };
  const RUN_AGAIN = "<p><em>Run the cells down to this one to bring its picture back.</em></p>";
  const OPENS_A_NOTEBOOK = new URLSearchParams(location.search).has("path");
  const PAUSE = 100; // milliseconds between a change and its save

  /** A widget ends with its kernel, and a saved pointer to it would reopen as an error. */
  function dropPointer({ data }) {
    if (!data?.[WIDGET_VIEW]) return;
    delete data[WIDGET_VIEW];
    if (!data["image/png"]) data["text/html"] ??= RUN_AGAIN;
  }

  /** Store notebooks as the installed course would, so that a download opens there. */
  function tidyWhenSaving(contents) {
    const save = contents.save.bind(contents);
    contents.save = (path, file) => {
      if (file?.type !== "notebook" || !file.content?.cells) return save(path, file);
      const content = structuredClone(file.content);
      content.cells.flatMap((cell) => cell.outputs ?? []).forEach(dropPointer);
      content.metadata = { ...content.metadata, kernelspec: KERNEL };
      return save(path, { ...file, content });
    };
  }

  /** A form ends with its kernel too. In its place, show the guess that form.js has kept. */
  function showGuessesWhenOpening(contents) {
    const get = contents.get.bind(contents);
    contents.get = async (...request) => {
      const file = await get(...request);
      const outputs = (file.content?.cells ?? []).flatMap((cell) => cell.outputs ?? []);
      for (const { data, metadata } of outputs) {
        const memory = metadata?.pooling_lessons?.memory;
        const still = memory && JSON.parse(localStorage.getItem(memory))?.still;
        if (still) data["text/html"] = still;
      }
      return file;
    };
  }

  /** Otherwise a browser may delete the work. Some show a question, so ask once in a visit. */
  let hasAsked = false;
  function askToKeepStorage() {
    if (!hasAsked) navigator.storage?.persist?.();
    hasAsked = true;
  }

  /**
   * JupyterLab's own autosave waits two minutes. This one saves each change, one save at a time.
   * A kernel's notes in the metadata are no change: a stored copy would hide a newer lesson, and
   * would clash with the same notebook in another tab.
   */
  async function saveEachChange(context) {
    await context.ready;
    const { model } = context;
    const work = () => JSON.stringify(model.toJSON().cells);
    let saved = work();
    let waiting = false;
    let saving = Promise.resolve();
    const save = async () => {
      await new Promise((resolve) => setTimeout(resolve, PAUSE));
      waiting = false;
      if (context.isDisposed) return;
      const now = work();
      if (now !== saved) {
        await context.save();
        askToKeepStorage();
      }
      saved = now;
      model.dirty = waiting; // while it is true, the browser asks before leaving the page
    };
    model.contentChanged.connect(() => {
      if (waiting) return;
      waiting = true;
      saving = saving.then(save).catch(console.warn); // JupyterLab has shown its own dialog
    });
  }

  /** No tabs are restored, as each would start a Python of its own. So a reload needs the path. */
  function keepPathInAddress({ shell, serviceManager }) {
    const note = () => {
      const path = shell.currentWidget?.context?.path;
      if (path) history.replaceState(null, "", `?path=${encodeURIComponent(path)}`);
    };
    const changes = [shell.currentChanged, serviceManager.contents.fileChanged];
    // JupyterLite clears the address first.
    for (const change of changes) change.connect(() => setTimeout(note));
  }

  /**
   * On a phone, the list of files leaves the notebook almost no room. JupyterLite opens it several
   * times while it starts, so it is closed again each time, until the learner does something.
   */
  function closeSidebar(shell) {
    const close = () => shell.leftCollapsed || shell.collapseLeft();
    shell.layoutModified.connect(close);
    for (const action of ["pointerdown", "keydown"]) {
      const stop = () => shell.layoutModified.disconnect(close);
      addEventListener(action, stop, { capture: true, once: true });
    }
  }

  function activate(app) {
    tidyWhenSaving(app.serviceManager.contents);
    showGuessesWhenOpening(app.serviceManager.contents);
    keepPathInAddress(app);
    if (OPENS_A_NOTEBOOK) closeSidebar(app.shell);
    app.docRegistry.addWidgetExtension("Notebook", {
      createNew: (_, context) => void saveEachChange(context),
    });
  }

  // What JupyterLab's bundler would wrap around the plugin, had it anything to import.
  const plugin = { id: `${NAME}:plugin`, autoStart: true, activate };
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB[NAME] = { init() {}, get: async () => () => plugin };
})();
