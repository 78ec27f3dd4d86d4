// Keeps each edit on the server, and finds it again after a reload or a restart.

/** @import {Edit, Photo} from "./types.js" */
import { request, requestJson } from "./api.js";
import { BLANK, TAB, work } from "./state.js";
import { showProblem } from "./status.js";

/** The key holds the token, so a new server starts afresh even on the same port. */
const KEY = `automatte ${location.pathname}`;

/** @typedef {{id: string, saved: number}} Draft */
/**
 * @typedef {{photo: Photo, drafts: string[]}} Place What this tab had open, and its drafts, newest
 * first.
 */

/** What was last opened or saved. @type {typeof work.value} */
let safe = null;
let saving = false;

/** @returns {Place | null} */
export const lastPlace = () => JSON.parse(sessionStorage.getItem(KEY) ?? "null");

/** Newest first. @param {Photo} photo @returns {Promise<Draft[]>} */
export const listDrafts = (photo) => requestJson(`photos/${photo.id}/drafts`);

/** @param {Photo} photo @param {string} id @returns {Promise<Edit>} */
export const readDraft = (photo, id) => requestJson(`photos/${photo.id}/drafts/${id}`);

/**
 * Find the edit to start from: this tab's own, or else the photo's newest.
 * @param {Photo} photo
 * @param {string[]} [own] After a reload, the only drafts to consider.
 */
export async function findDraft(photo, own) {
  const stored = (await listDrafts(photo)).map((draft) => draft.id);
  const id = (own ?? [TAB, ...stored]).find((candidate) => stored.includes(candidate)) ?? null;
  // An unreadable draft is reported and left as it is. The photo still opens.
  const edit = (id && (await readDraft(photo, id).catch(showProblem))) || BLANK;
  return { id, edit };
}

/** Note that `work` has just been opened from the draft `id`. @param {string | null} id */
export function markOpened(id) {
  safe = work.value;
  sessionStorage.setItem(KEY, JSON.stringify({ photo: safe?.photo, drafts: [TAB, id] }));
}

/** One save at a time, so that an older edit can never land on a newer one. */
async function save() {
  if (saving) return;
  saving = true;
  try {
    // Wait for `markOpened`: merely opening a draft must not copy it.
    await Promise.resolve();
    while (work.value && work.value !== safe) {
      const sent = work.value;
      await request(`photos/${sent.photo.id}/drafts/${TAB}`, { body: { edit: sent.edit } });
      if (sent.photo === work.value.photo) safe = sent;
    }
  } finally {
    saving = false;
  }
}

export function startDrafts() {
  work.watch(save);
  addEventListener("beforeunload", (event) => work.value !== safe && event.preventDefault());
}
