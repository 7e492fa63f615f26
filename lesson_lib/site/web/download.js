// Fetching one of the site's files. It ends with the file or with a reason, and never hangs.

export const PATIENCE = 20_000; // milliseconds in which nothing arrives
const plainFetch = fetch; // the worker replaces the global one

class DownloadError extends Error {
  name = "DownloadError";

  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

/** Resolve to a Blob. `count(bytes)` hears of each piece as it arrives. */
export async function download(address, count = () => {}) {
  const stopper = new AbortController();
  let timer;
  const waitAgain = () => {
    clearTimeout(timer);
    timer = setTimeout(() => stopper.abort(), PATIENCE);
  };
  try {
    waitAgain();
    const response = await plainFetch(address, { signal: stopper.signal });
    if (!response.ok) {
      const { status } = response;
      throw new DownloadError(`The site did not send a file (error ${status}).`, status);
    }
    const pieces = [];
    const keep = (piece) => {
      waitAgain();
      count(piece.length);
      pieces.push(piece);
    };
    await response.body.pipeTo(new WritableStream({ write: keep }));
    return new Blob(pieces, { type: response.headers.get("Content-Type") ?? "" });
  } catch (error) {
    if (error instanceof DownloadError) throw error;
    if (stopper.signal.aborted) {
      throw new DownloadError(`Nothing arrived for ${PATIENCE / 1000} seconds.`);
    }
    throw new DownloadError("The download stopped.");
  } finally {
    clearTimeout(timer);
  }
}
