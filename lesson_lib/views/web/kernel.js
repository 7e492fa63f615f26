// Whether the Python that made a widget can still answer. ipywidgets notices only a restart.

const ENDINGS = ["starting", "restarting", "autorestarting", "terminating", "dead"];

/**
 * Call `report` with "connected", "disconnected" or "ended", now and after each change.
 * Return a function that stops this.
 */
export function watchKernel(model, report) {
  const manager = model.widget_manager;
  if (!manager.context?.sessionContext) return () => {}; // not built on JupyterLab, as in Colab
  const { kernel } = manager;
  if (!kernel || model.comm?.jsServicesComm.isDisposed) {
    report("ended"); // before the widget was scrolled into view
    return () => {};
  }
  let ended = false;
  const update = () => {
    ended ||= kernel.isDisposed || ENDINGS.includes(kernel.status);
    if (ended) report("ended");
    else report(kernel.connectionStatus === "connected" ? "connected" : "disconnected");
  };
  const signals = [kernel.statusChanged, kernel.connectionStatusChanged, kernel.disposed];
  for (const signal of signals) signal.connect(update);
  update();
  return () => {
    for (const signal of signals) signal.disconnect(update);
  };
}
