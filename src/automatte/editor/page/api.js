// Requests to the server. Addresses are relative, so they carry the page's token.

import { Signal } from "./signal.js";

const PROBE_MS = 2000;

/**
 * Whether the server answers. It may come back, as when a tunnel is mended.
 * @type {Signal<boolean>}
 */
export const connected = new Signal(true);
let probing = 0;

export class Refusal extends Error {
  /** @param {{message: string, reason?: string}} answer */
  constructor({ message, reason }) {
    super(message);
    this.reason = reason;
  }
}

/** @param {unknown} error */
export const wasCancelled = (error) => error instanceof DOMException && error.name === "AbortError";

async function probe() {
  // A restarted server has another token, and refuses this one.
  const answer = await fetch("api/compiling").catch(() => null);
  connected.set(Boolean(answer?.ok));
  clearTimeout(probing);
  if (!connected.value) probing = setTimeout(probe, PROBE_MS);
}

/**
 * One lost request does not mean that the server has gone.
 * @param {unknown} [error]
 * @returns {Promise<never>}
 */
async function explainLoss(error) {
  if (wasCancelled(error)) throw error;
  await probe();
  throw connected.value
    ? new Refusal({ message: "A request to the editor did not get through." })
    : new Refusal({ message: "The editor has stopped.", reason: "stopped" });
}

/**
 * Send a file or JSON, or with no body just ask. Aborting `signal` stops the server's work too.
 * @param {string} path
 * @param {{body?: object, signal?: AbortSignal}} options
 */
export async function request(path, { body, signal } = {}) {
  const sent = body && { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const send = () => fetch(`api/${path}`, { signal, ...sent });
  // Every request can safely be made twice.
  const response = await send().catch(send).catch(explainLoss);
  if (response.ok) return response;
  if (response.status === 403) return explainLoss();
  throw new Refusal(await response.json().catch(explainLoss));
}

/** @param {Parameters<typeof request>} call */
export const requestJson = async (...call) => (await request(...call)).json().catch(explainLoss);

/** @param {Parameters<typeof request>} call */
export const requestBitmap = async (...call) =>
  createImageBitmap(await (await request(...call)).blob().catch(explainLoss));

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
    const { value, done } = await reader.read().catch(explainLoss);
    options.signal.throwIfAborted();
    if (done) return explainLoss();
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
