// Undo and redo. Every change to the edit goes through here.

/** @import {Edit, Photo} from "./types.js" */
import { byId, onClick } from "./dom.js";
import { wetStroke, work } from "./state.js";
import { clearProblem } from "./status.js";
import { stepsAfter } from "./steps.js";

/** @type {Edit[]} */
let past = [];
/** @type {Edit[]} */
let future = [];

/**
 * Start on a photo. Steps restored from a draft can be undone one by one.
 * @param {Photo} photo
 * @param {Edit} edit
 */
export function begin(photo, edit) {
  finishStroke();
  past = edit.steps.map((_, count) => ({ ...edit, steps: edit.steps.slice(0, count) }));
  future = [];
  work.set({ photo, edit });
}

/**
 * A change that changes nothing leaves Redo alone.
 * @param {(edit: Edit) => Partial<Edit>} changes
 */
export function change(changes) {
  if (!work.value) return;
  const [before, after] = [work.value.edit, { ...work.value.edit, ...changes(work.value.edit) }];
  if (JSON.stringify(after) === JSON.stringify(before)) return;
  future = [after];
  move(future, past);
}

/** Add the stroke being painted to the edit, and say whether there was one that left a mark. */
export function finishStroke() {
  const [stroke, open] = [wetStroke.value, work.value];
  const steps = stroke && open && stepsAfter(open.edit.steps, stroke, open.photo);
  if (steps) change(() => ({ steps }));
  wetStroke.set(null);
  return work.value !== open;
}

/** @param {Edit[]} from @param {Edit[]} to */
function move(from, to) {
  const edit = from.pop();
  if (!edit || !work.value) return;
  to.push(work.value.edit);
  clearProblem();
  work.set({ photo: work.value.photo, edit });
}

/** During a stroke, it is that stroke which is undone. */
export function undo() {
  if (!wetStroke.value || finishStroke()) move(past, future);
}

export function redo() {
  if (!wetStroke.value) move(future, past);
}

export function startHistory() {
  onClick("undo", undo);
  onClick("redo", redo);
  work.watch(() => {
    byId("undo", HTMLButtonElement).disabled = !past.length;
    byId("redo", HTMLButtonElement).disabled = !future.length;
  });
}
