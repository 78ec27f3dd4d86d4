// Requests to the server. Addresses are relative, so they carry the page's token.

const STOPPED =
  "The editor has stopped. Run “automatte edit” again and open this photo: its saved strokes will be there.";

export class Refusal extends Error {
  /** @param {{message: string, reason?: string}} answer */
  constructor({ message, reason }) {
    super(message);
    this.reason = reason;
  }
}

/** @param {unknown} error */
export const wasCancelled = (error) => error instanceof DOMException && error.name === "AbortError";

/** @param {unknown} error @returns {never} */
function explainLostConnection(error) {
  throw wasCancelled(error) ? error : new Refusal({ message: STOPPED });
}

/**
 * Send a file or JSON, or with no body just ask. Aborting `signal` stops the server's work too.
 * @param {string} path
 * @param {{body?: object, signal?: AbortSignal}} options
 */
export async function request(path, { body, signal } = {}) {
  const sent = body && { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const response = await fetch(`api/${path}`, { signal, ...sent }).catch(explainLostConnection);
  if (response.ok) return response;
  // A restarted server has another token.
  throw new Refusal(response.status === 403 ? { message: STOPPED } : await response.json());
}

/** @param {Parameters<typeof request>} call */
export const requestJson = async (...call) => (await request(...call)).json();

/** @param {Parameters<typeof request>} call */
export const requestBitmap = async (...call) =>
  createImageBitmap(await (await request(...call)).blob());

/**
 * Run a long job, whose answer is a line of JSON for each step and one for the outcome.
 * @param {string} path
 * @param {{body: object, signal: AbortSignal}} options
 * @param {(stage: string, fraction: number) => void} onProgress
 */
export async function requestJob(path, options, onProgress) {
  const body = /** @type {NonNullable<Response["body"]>} */ ((await request(path, options)).body);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { value, done } = await reader.read().catch(explainLostConnection);
    options.signal.throwIfAborted();
    if (done) throw new Refusal({ message: STOPPED });
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.failed) throw new Refusal(event.failed);
      if (event.done) return event.done;
      onProgress(event.stage, event.fraction);
    }
  }
}

/** Hands out abort signals, each of which cancels the one before. */
export class Turns {
  #controller = new AbortController();

  next() {
    this.#controller.abort();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }
}
