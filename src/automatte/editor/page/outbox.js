// Edits on their way to the drafts folder. Each stays here until the server has it. One that cannot
// be saved also goes into the browser's storage, where the next editor on this port finds it.

/** @import {Edit, Photo} from "./types.js" */
import { connected, request } from "./api.js";
import { Signal } from "./signal.js";
import { TAB } from "./state.js";

const RETRY_MS = 2000;
const PREFIX = "automatte unsaved ";

/** The edits to send to each draft's address, oldest first. @type {Map<string, Edit[]>} */
const waiting = new Map();
let sending = false;
let retry = 0;

/** Why some edits are not saved, if any are not. @type {Signal<unknown>} */
export const saveFailure = new Signal(null);

/**
 * Whether nothing of `part` is lost by keeping only `whole`.
 * @param {Edit} whole
 * @param {Edit} part
 */
const holds = (whole, part) =>
  whole.start === part.start && part.steps.every((step, index) => step === whole.steps[index]);

/** @param {Photo} photo @param {Edit} edit */
export function save(photo, edit) {
  const address = `photos/${photo.id}/drafts/${TAB}`;
  const edits = waiting.get(address) ?? [];
  const last = edits.pop();
  if (last && ![...edits, edit].some((other) => holds(other, last))) edits.push(last);
  edits.push(edit);
  waiting.set(address, edits);
  send();
}

/** The photo's latest edit that no draft holds yet. @param {Photo} photo */
export function unsavedEdit(photo) {
  adopt();
  const found = [...waiting].findLast(([address]) => address.startsWith(`photos/${photo.id}/`));
  return found?.[1].at(-1);
}

/** One request at a time, so that an older edit can never land on a newer one. */
async function send() {
  if (sending) return;
  sending = true;
  clearTimeout(retry);
  let failure = null;
  do {
    for (const [address, edits] of waiting) {
      try {
        while (edits.length) {
          const edit = edits[0];
          await request(address, { body: { edit } });
          if (edits[0] === edit) edits.shift();
        }
        waiting.delete(address);
      } catch (error) {
        failure = error;
      }
      store(address);
    }
  } while (waiting.size && !failure);
  sending = false;
  saveFailure.set(failure);
  if (failure) retry = setTimeout(send, RETRY_MS);
}

/** @param {string} address */
function store(address) {
  const edits = waiting.get(address);
  try {
    if (edits) localStorage.setItem(PREFIX + address, JSON.stringify(edits));
    else localStorage.removeItem(PREFIX + address);
  } catch (error) {
    // The page promises only what it holds itself, and asks before it closes.
    if (!(error instanceof DOMException && error.name === "QuotaExceededError")) throw error;
  }
}

/** Take on what other pages could not save. */
function adopt() {
  for (const [key, text] of Object.entries(localStorage)) {
    const address = key.slice(PREFIX.length);
    if (key.startsWith(PREFIX) && !waiting.has(address)) waiting.set(address, JSON.parse(text));
  }
  send();
}

/** Let go of what another page has saved for this one. @param {StorageEvent} event */
function release({ key, oldValue, newValue }) {
  const address = key?.slice(PREFIX.length) ?? "";
  if (!key?.startsWith(PREFIX) || newValue) return;
  if (oldValue === JSON.stringify(waiting.get(address))) waiting.delete(address);
  send();
}

export function startOutbox() {
  connected.watch(() => connected.value && adopt());
  addEventListener("storage", release);
  addEventListener("pagehide", () => [...waiting.keys()].forEach(store));
  addEventListener("beforeunload", (event) => waiting.size && event.preventDefault());
}
