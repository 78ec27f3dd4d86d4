// Undo and redo. Every change to the edit goes through here.

/** @import {Edit, Photo} from "./types.js" */
import { byId, onClick } from "./dom.js";
import { work } from "./state.js";
import { clearProblem } from "./status.js";

/** @type {Edit[]} */
let past = [];
/** @type {Edit[]} */
let future = [];

/**
 * Start on a photo. Strokes restored from a draft can be undone one by one.
 * @param {Photo} photo
 * @param {Edit} edit
 */
export function begin(photo, edit) {
  past = edit.strokes.map((_, count) => ({ ...edit, strokes: edit.strokes.slice(0, count) }));
  future = [];
  work.set({ photo, edit });
}

/** @param {(edit: Edit) => Partial<Edit>} changes */
export function change(changes) {
  if (!work.value) return;
  future = [{ ...work.value.edit, ...changes(work.value.edit) }];
  redo();
}

/** @param {Edit[]} from @param {Edit[]} to */
function step(from, to) {
  const edit = from.pop();
  if (!edit || !work.value) return;
  to.push(work.value.edit);
  clearProblem();
  work.set({ photo: work.value.photo, edit });
}

export const undo = () => step(past, future);
export const redo = () => step(future, past);

export function startHistory() {
  onClick("undo", undo);
  onClick("redo", redo);
  work.watch(() => {
    byId("undo", HTMLButtonElement).disabled = !past.length;
    byId("redo", HTMLButtonElement).disabled = !future.length;
  });
}
