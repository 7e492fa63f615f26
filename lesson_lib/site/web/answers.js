// The answers that a learner wrote in the pages, as the browser keeps them and as notebooks.
//
// A record is {name, lesson, call, code, changedAt, result, others}. `result` is the last reply of
// site/exercise_runner.py, with the `code` that was checked. `others` are versions that loading a
// download set aside: each is {code, changedAt, result}.

import { Store } from "./storage.js";

export const ANSWERS = "pooling-lessons exercise ";
export const store = new Store(true);

export function keptAnswers() {
  return store
    .keysStartingWith(ANSWERS)
    .map((key) => store.get(key))
    .filter(Boolean);
}

/** One record from two. The newer code is shown, and every other version is kept beside it. */
export function merged(ours, loaded) {
  const versions = [ours, ...ours.others, loaded, ...loaded.others].map(versionOf);
  const distinct = [];
  for (const version of versions.sort((a, b) => b.changedAt - a.changedAt)) {
    const same = distinct.find(({ code }) => code === version.code);
    if (same) same.result ??= version.result;
    else distinct.push(version);
  }
  const [newest, ...others] = distinct;
  return { ...ours, ...newest, others };
}

export function versionOf({ code, changedAt, result }) {
  return { code, changedAt, result };
}

/** The site's own copy of a lesson's notebook. */
export async function fetchNotebook(lesson) {
  const address = new URL(`../../lite/files/${lesson}.ipynb`, import.meta.url);
  const response = await fetch(address, { cache: "no-cache", signal: AbortSignal.timeout(30_000) });
  if (!response.ok) throw new Error(`The site has no lesson ${lesson}.`);
  return response.json();
}

/** Put each answer, with its verdict, in the place of its starter code. */
export function withAnswers(notebook, answers) {
  const cells = [...notebook.cells];
  for (const answer of answers) {
    const found = cells.findLastIndex((cell) => isCellOf(answer, cell));
    const versions = [...answer.others, answer]; // the one on show runs last
    const written = versions.map((version, number) => answerCell(answer, version, number));
    if (found < 0) cells.push(...written);
    else cells.splice(found, 1, ...written);
  }
  return { ...notebook, cells };
}

export function sourceOf(cell) {
  return [cell.source].flat().join("");
}

export function isCellOf({ call }, cell) {
  return cell.cell_type === "code" && sourceOf(cell).trimEnd().endsWith(call);
}

function answerCell({ name, call }, { code, result }, number) {
  const outputs = [];
  if (result?.printed) {
    outputs.push({ output_type: "stream", name: "stdout", text: result.printed });
  }
  if (result) {
    const data = { "text/plain": result.text, "text/html": result.html };
    outputs.push({ output_type: "display_data", data, metadata: {} });
  }
  return {
    cell_type: "code",
    id: `${name}-${number}`,
    metadata: {},
    execution_count: null,
    source: `${code.trimEnd()}\n\n\n${call}`,
    outputs,
  };
}
