// Saves each edit, and finds it again after a reload or a restart.

/** @import {Edit, Photo} from "./types.js" */
import { requestJson } from "./api.js";
import { freshEdit } from "./models.js";
import { save, unsavedEdit } from "./outbox.js";
import { work } from "./state.js";
import { showProblem } from "./status.js";

/** The key holds the token, so a new server starts afresh even on the same port. */
const KEY = `automatte ${location.pathname}`;

/**
 * @typedef {{id: string, saved: number, summary: string}} Draft The summary of a blank one is empty.
 */

/** This tab's latest edit of each photo that it has opened. @type {Map<string, Edit>} */
const latest = new Map();

/** What this tab showed before a reload. @returns {{photo: Photo, edit?: Edit} | null} */
export const lastShown = () => JSON.parse(sessionStorage.getItem(KEY) ?? "null");

/** Newest first. @param {Photo} photo @returns {Promise<Draft[]>} */
export const listDrafts = (photo) => requestJson(`photos/${photo.id}/drafts`);

/** @param {Photo} photo @param {string} id @returns {Promise<Edit>} */
export const readDraft = (photo, id) => requestJson(`photos/${photo.id}/drafts/${id}`);

/** The edit to start from: this tab's own, or else the photo's newest. @param {Photo} photo */
export async function findEdit(photo) {
  const held = latest.get(photo.id) ?? unsavedEdit(photo);
  if (held) return held;
  const [newest] = await listDrafts(photo);
  // An unreadable draft is reported and left as it is. The photo still opens.
  return (newest?.summary && (await readDraft(photo, newest.id).catch(showProblem))) || freshEdit();
}

/**
 * The tab keeps its own copy, which no other tab can change.
 * @param {Photo} photo
 * @param {Edit} edit
 */
function remember(photo, edit) {
  latest.set(photo.id, edit);
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ photo, edit }));
  } catch {
    // Too large for the browser's storage. A reload then opens the photo's newest draft.
    sessionStorage.setItem(KEY, JSON.stringify({ photo }));
  }
}

export function startDrafts() {
  /** @type {Photo | undefined} */
  let open;
  work.watch(() => {
    if (!work.value) return;
    const { photo, edit } = work.value;
    // Merely opening a photo changes nothing.
    if (photo === open) save(photo, edit);
    open = photo;
    remember(photo, edit);
  });
}
