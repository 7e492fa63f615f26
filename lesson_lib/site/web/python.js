// One Python for all the figures of a page, and the order in which they get their turn.

const settings = JSON.parse(document.querySelector("#python script").textContent);
const status = document.querySelector("#python");
const jobs = [];
let worker;
let current = { starting: true };

export function start() {
  worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }) => {
    if (data.fetched) status.querySelector("progress").value += (0.9 * data.fetched) / settings.bytes; // starting takes the rest
    else if (current.starting && data.failure) fail(data.failure);
    else finish(data);
  };
  worker.onerror = () => fail("This browser may be too old.");
  worker.postMessage({ ...settings, runtime: new URL(`../../${settings.runtime}`, import.meta.url).href });
  status.hidden = false;
}

/**
 * Queue a job: `request` and `content` for Python, and `show(reply)` for each reply. A newer job
 * replaces one of the same figure and `key`, so that a fast drag keeps up. An `idle` one goes last.
 */
export function ask(job) {
  const last = jobs.findLast(({ request }) => request.figure === job.request.figure);
  if (job.key !== undefined && last?.key === job.key && last !== current) remove(last);
  jobs[job.idle ? "unshift" : "push"](job);
  next();
}

/** The keys of a figure's jobs that have had no reply yet. */
export function waiting(figure) {
  return new Set(jobs.filter(({ request }) => request.figure === figure).map(({ key }) => key));
}

/** The figure that was used last goes first. Its jobs keep their order, but details never wait. */
function next() {
  if (current || !jobs.length) return;
  const own = jobs.filter(({ request }) => request.figure === jobs.at(-1).request.figure);
  current = own.find(({ key }) => key === "wanted") ?? own[0];
  worker.postMessage({ request: current.request, content: current.content ?? new ArrayBuffer(0) });
}

function finish({ reply, failure }) {
  const job = current;
  current = null;
  status.hidden = true;
  if (!job.starting) remove(job);
  next();
  if (reply || failure) job.show(reply ?? { failure: `Something failed: ${failure} Reload the page to try again.` });
  document.body.toggleAttribute("data-live", true);
}

function remove(job) {
  jobs.splice(jobs.indexOf(job), 1);
}

function fail(reason) {
  status.textContent = `Python could not start, so the controls do not work. ${reason}`;
}
