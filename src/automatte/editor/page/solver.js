// After each change: a quick preview, then the tuned result. A newer change cancels both.

/** @import {Edit, Photo} from "./types.js" */
import { Refusal, Turns, requestBitmap, requestJob } from "./api.js";
import { Layer } from "./layer.js";
import { describeChoice } from "./method.js";
import { layerInView } from "./picture.js";
import { TAB, result, tuned, watchPhoto, work } from "./state.js";
import { showProblem, showStatus } from "./status.js";

const turns = new Turns();
/** The edit whose matte is on show. @type {Edit | undefined} */
let shown;

/** @param {Photo} photo @param {Edit} edit @param {AbortSignal} signal */
async function preview(photo, edit, signal) {
  showStatus("working", "Previewing");
  const bitmap = await requestBitmap(`photos/${photo.id}/preview`, { body: { edit }, signal });
  signal.throwIfAborted();
  shown = edit;
  result.set({ matte: new Layer(photo, bitmap) });
}

/** @param {Photo} photo @param {Edit} edit @param {AbortSignal} signal */
async function tune(photo, edit, signal) {
  showStatus("working", "Tuning");
  const { id } = await requestJob(
    `photos/${photo.id}/cut`,
    { body: { edit, tab: TAB }, signal },
    (stage, fraction) => showStatus("working", stage, fraction),
  );
  // The server keeps only a few results. If busier tabs push this one out, it is made again.
  const options = { stale: signal, onGone: () => signal.aborted || solve() };
  const layer = (/** @type {string} */ name) =>
    new Layer(photo, `results/${TAB}/${id}/${name}`, options);
  const layers = { matte: layer("matte"), cutout: layer("cutout"), unsure: layer("unsure") };
  await Promise.all([layers.matte.load(), layerInView(layers).load()]);
  signal.throwIfAborted();
  shown = edit;
  result.set(layers);
  tuned.set(true);
  showStatus("done", `Full-resolution result · ${describeChoice(edit.choice)}`);
}

async function solve() {
  const signal = turns.next();
  tuned.set(false);
  if (!work.value) return;
  const { photo, edit } = work.value;
  try {
    if (shown?.strokes !== edit.strokes || shown.start !== edit.start)
      await preview(photo, edit, signal);
    await tune(photo, edit, signal);
  } catch (error) {
    if (signal.aborted) return;
    if (error instanceof Refusal && error.reason === "incomplete") {
      forget();
      showStatus("waiting", error.message);
    } else {
      showStatus("failed", "No result for this change. Your strokes are kept.");
      showProblem(error);
    }
  }
}

function forget() {
  shown = undefined;
  result.set(null);
}

export function startSolver() {
  watchPhoto(forget);
  work.watch(solve);
}
