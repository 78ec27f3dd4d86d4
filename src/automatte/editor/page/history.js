// Undo and redo. Every change to the edit goes through here.

/** @import {Edit, Photo, Stroke} from "./types.js" */
import { byId, onClick } from "./dom.js";
import { wetStroke, work } from "./state.js";
import { clearProblem } from "./status.js";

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

/** @param {Edit["steps"][number]} step */
export const addStep = (step) => change(({ steps }) => ({ steps: [...steps, step] }));

/** @param {Stroke} stroke @param {Photo} photo */
function touches({ radius, points }, { width, height }) {
  let [lastX, lastY] = points;
  for (let index = 0; index < points.length; index += 2) {
    const [endX, endY] = points.slice(index, index + 2);
    const count = Math.ceil(Math.hypot(endX - lastX, endY - lastY) / radius) || 1;
    for (let part = 1; part <= count; part++) {
      const x = lastX + ((endX - lastX) * part) / count;
      const y = lastY + ((endY - lastY) * part) / count;
      if (Math.hypot(Math.max(-x, 0, x - width), Math.max(-y, 0, y - height)) < radius) return true;
    }
    [lastX, lastY] = [endX, endY];
  }
  return false;
}

/** Add the stroke being painted to the edit, and say whether there was one that left a mark. */
export function finishStroke() {
  const stroke = wetStroke.value;
  const marked = Boolean(stroke && work.value && touches(stroke, work.value.photo));
  if (stroke && marked) addStep(stroke);
  wetStroke.set(null);
  return marked;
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
