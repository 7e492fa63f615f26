// Python, off the page's own thread, so that pointing and playing never wait for it.
// The first message starts it. Each later one is a request for its module, and has one reply.

import { download } from "./download.js";

let answer;

/** Pyodide waits for ever after some failures, so the page hears of each one from here. */
function failToStart(error) {
  postMessage({ failure: lastLine(error), inDownload: error.name === "DownloadError" });
}

function lastLine(error) {
  const text = error?.message || String(error);
  return text.trim().split("\n").at(-1);
}

/** Pyodide's own requests go through this, so that they are counted and watched. */
async function fetchWatched(address) {
  const isProgram = String(address).endsWith(".wasm");
  const count = (bytes) => postMessage({ fetched: bytes });
  try {
    const file = await download(isProgram ? `${address}.bin` : address, count);
    if (!isProgram) return new Response(file);
    const program = file.stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(program, { headers: { "Content-Type": "application/wasm" } });
  } catch (error) {
    failToStart(error);
    return new Promise(() => {}); // the page now ends this worker
  }
}

function watchCompiler() {
  const { instantiateStreaming } = WebAssembly;
  WebAssembly.instantiateStreaming = (...program) => {
    const started = instantiateStreaming(...program);
    started.catch(failToStart);
    return started;
  };
}

/** For experiments/small_copy.py, which cannot wait, and so looks at this object now and then. */
self.startDownload = (address) => {
  const state = { content: undefined, failure: "", status: 0 };
  download(address)
    .then((file) => file.arrayBuffer())
    .then((content) => Object.assign(state, { content }))
    .catch((error) => Object.assign(state, { failure: error.message, status: error.status ?? 0 }));
  return state;
};

async function start({ runtime, lock, packages, module }) {
  self.fetch = fetchWatched;
  watchCompiler();
  // An import cannot be watched, so these go into the browser's cache first.
  await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map((name) => fetch(runtime + name)));
  const { loadPyodide } = await import(`${runtime}pyodide.mjs`);
  const python = await loadPyodide({ indexURL: runtime, lockFileURL: runtime + lock, packages });
  const withBytes = python.runPython(
    "lambda answer: lambda text, *buffers: answer(text, *(each.to_bytes() for each in buffers))",
  );
  answer = withBytes(python.pyimport(module).answer);
  postMessage({ started: true });
}

function reply({ request, buffers }) {
  try {
    postMessage({ reply: JSON.parse(answer(JSON.stringify(request), ...buffers)) });
  } catch (error) {
    postMessage({ failure: lastLine(error) });
  }
}

self.onmessage = ({ data }) => (answer ? reply(data) : start(data).catch(failToStart));
