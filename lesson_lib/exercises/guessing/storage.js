// Where the browser keeps a learner's work. Each record is JSON, under a key of its own.

const unsaved = new Map(); // what the browser refused: it lasts as long as the page does

export class Store {
  /** A `lasting` store outlives the tab. */
  constructor(lasting) {
    try {
      this.storage = lasting ? localStorage : sessionStorage;
    } catch {
      this.storage = null; // a browser may block it, as in a frame of another site
    }
  }

  /** The record, or null if there is none that can be read. */
  get(key) {
    try {
      return JSON.parse(unsaved.get(key) ?? this.storage.getItem(key));
    } catch {
      return null;
    }
  }

  /** Return false if the browser's storage is blocked or full. */
  set(key, record) {
    try {
      this.storage.setItem(key, JSON.stringify(record));
      unsaved.delete(key);
      return true;
    } catch {
      unsaved.set(key, JSON.stringify(record));
      return false;
    }
  }

  keysStartingWith(start) {
    const keys = new Set([...Object.keys(this.storage ?? {}), ...unsaved.keys()]);
    return [...keys].filter((key) => key.startsWith(start)).sort();
  }

  /** Call `changed` when another tab writes under `key`. Return a function that stops this. */
  watch(key, changed) {
    const listener = (event) => event.key === key && changed();
    addEventListener("storage", listener);
    return () => removeEventListener("storage", listener);
  }
}
