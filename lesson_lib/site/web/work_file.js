// All of a learner's work as one zip file: notebooks for `progress`, and WORK to load it again.

import { ANSWERS, fetchNotebook, keptAnswers, merged, store, withAnswers } from "./answers.js";
import { DOMPurify, localforage, strFromU8, strToU8, unzipSync, zipSync } from "./file_tools.js";

const ZIP = "pooling-work.zip";
const WORK = "pooling-work.json"; // {version, answers, guesses, files}
const GUESSES = "pooling-lessons guess ";
const MOST_BYTES = 200e6;
const NOT_OURS = `That file is not a download of this site. Choose ${ZIP}, or the ${WORK} in it.`;
const EMPTY_NOTEBOOK = { nbformat: 4, nbformat_minor: 5, metadata: {}, cells: [] };

/** The files that JupyterLite keeps, by their paths. The names are JupyterLite's own. */
const liteFiles = localforage.createInstance({
  name: `JupyterLite Storage - ${new URL("../../lite/", import.meta.url).pathname}`,
  storeName: "files",
  driver: localforage.INDEXEDDB,
});

/** Return a sentence for the learner. */
export async function downloadWork() {
  const guesses = store.keysStartingWith(GUESSES).map((key) => [key, store.get(key)]);
  const work = {
    version: 1,
    answers: keptAnswers(),
    guesses: Object.fromEntries(guesses.filter(([, guess]) => guess?.marks)),
    files: await readLiteFiles(),
  };
  if (!summary(work)) return "There is nothing to download yet. Make a guess, or try an exercise.";

  const contents = { [WORK]: work };
  for (const lesson of new Set(work.answers.map((answer) => answer.lesson))) {
    // With no connection, the answers are saved without the lesson's text.
    const notebook = await fetchNotebook(lesson).catch(() => EMPTY_NOTEBOOK);
    const answers = work.answers.filter((answer) => answer.lesson === lesson);
    contents[`${lesson}.ipynb`] = withAnswers(notebook, answers);
  }
  for (const file of work.files.filter(isNotebook)) {
    contents[`jupyterlite/${file.path}`] = file.content;
  }
  saveAsZip(contents);
  return `${ZIP} has ${summary(work)}.`;
}

/** Add a download to what this browser has. Nothing here is replaced. */
export async function loadWork(file) {
  const work = await readWork(file);
  let hasOtherVersions = false;
  for (const loaded of work.answers) {
    const ours = store.get(ANSWERS + loaded.name);
    const record = ours ? merged(ours, loaded) : loaded;
    hasOtherVersions ||= record.others.length > 0;
    keep(ANSWERS + loaded.name, record);
  }
  for (const [key, guess] of Object.entries(work.guesses)) {
    const ours = store.get(key);
    if (!ours?.entries.some(Boolean)) keep(key, guess);
  }
  const sentences = [`Loaded ${summary(work) || "no work"}.`];
  if (hasOtherVersions) {
    sentences.push("Where two answers differ, you see the newer one, and a button for the other.");
  }
  for (const loaded of work.files) {
    const path = await addLiteFile(loaded);
    if (path !== loaded.path) sentences.push(`${loaded.path} differs, so it was added as ${path}.`);
  }
  navigator.storage?.persist?.();
  return sentences.join(" ");
}

function keep(key, record) {
  store.set(key, record);
  dispatchEvent(new StorageEvent("storage", { key })); // a browser tells only the other tabs
}

function saveAsZip(contents) {
  const files = {};
  for (const [path, content] of Object.entries(contents)) {
    files[path] = strToU8(JSON.stringify(content, null, 1));
  }
  const href = URL.createObjectURL(new Blob([zipSync(files)], { type: "application/zip" }));
  Object.assign(document.createElement("a"), { href, download: ZIP }).click();
}

/** Safari unpacks a zip file when it arrives, so WORK alone is accepted too. */
async function readWork(file) {
  if (file.size > MOST_BYTES) throw new Error(NOT_OURS);
  const bytes = new Uint8Array(await file.arrayBuffer());
  try {
    const isZip = strFromU8(bytes.subarray(0, 2)) === "PK";
    const filter = ({ name, originalSize }) =>
      name.split("/").at(-1) === WORK && originalSize <= MOST_BYTES;
    const [json] = isZip ? Object.values(unzipSync(bytes, { filter })) : [bytes];
    return madeSafe(JSON.parse(strFromU8(json)));
  } catch {
    throw new Error(NOT_OURS);
  }
}

/** The file may be somebody else's, and its HTML goes into the page. Throw if it is not WORK. */
function madeSafe({ version, answers, guesses, files }) {
  if (version !== 1 || !files.every(({ path }) => typeof path === "string")) throw new TypeError();
  for (const { code, result } of answers.flatMap((answer) => [answer, ...answer.others])) {
    if (typeof code !== "string") throw new TypeError();
    if (result) {
      result.html = DOMPurify.sanitize(result.html);
      result.edit = DOMPurify.sanitize(result.edit);
    }
  }
  const plainGuesses = {};
  for (const [key, { entries, marks }] of Object.entries(guesses)) {
    if (key.startsWith(GUESSES)) plainGuesses[key] = { entries: entries.map(String), marks };
  }
  return { answers, guesses: plainGuesses, files };
}

async function readLiteFiles() {
  const files = [];
  try {
    await liteFiles.ready();
  } catch {
    return files; // the browser blocks storage, so JupyterLite has kept nothing
  }
  await liteFiles.iterate((file) => void files.push(file));
  return files;
}

/** Return its path. Where that holds other work, the file gets a name of its own. */
async function addLiteFile(file) {
  let path = file.path;
  for (let copy = 1; ; copy++) {
    const ours = await liteFiles.getItem(path);
    if (!ours) {
      await liteFiles.setItem(path, { ...file, path, name: path.split("/").at(-1) });
      return path;
    }
    if (JSON.stringify(ours.content) === JSON.stringify(file.content)) return path;
    path = file.path.replace(/(\.\w+)?$/, `-loaded-${copy}$1`);
  }
}

function isNotebook(file) {
  return file.type === "notebook";
}

/** Such as "2 answers and 1 guess". It is empty if there is no work. */
function summary({ answers, guesses, files }) {
  const counts = [
    [answers.length, "answer", "answers"],
    [Object.keys(guesses).length, "guess", "guesses"],
    [files.filter(isNotebook).length, "notebook", "notebooks"],
  ];
  const found = counts.filter(([count]) => count > 0);
  const phrases = found.map(([count, one, many]) => `${count} ${count === 1 ? one : many}`);
  return new Intl.ListFormat("en").format(phrases);
}
