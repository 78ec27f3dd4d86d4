// After each change: a quick preview, then the tuned result. A newer change cancels both.

/** @import {Edit, Photo, Setting} from "./types.js" */
import { Refusal, Turns, connected, requestBitmap, requestJob } from "./api.js";
import { choose, describeParameters, searches, softObjection, titleOf } from "./choice.js";
import { Layer } from "./layer.js";
import { usable, wantsModels } from "./models.js";
import { layerInView } from "./picture.js";
import { TAB, modelsReady, result, status, watchPhoto, work } from "./state.js";
import { clearProblem, showProblem } from "./status.js";

const turns = new Turns();
/** The edit whose matte is on show. @type {Edit | undefined} */
let shown;

/**
 * The models' slow look at the open photo, which no change interrupts.
 * @type {Promise<void> | undefined}
 */
let encoding;
const photoTurns = new Turns();

/** @param {Photo} photo */
async function encode(photo) {
  const options = { body: {}, signal: photoTurns.next() };
  await requestJob(`photos/${photo.id}/encode`, options, () => {}).catch((error) => {
    if (!options.signal.aborted) encoding = undefined;
    throw error;
  });
}

/** Whether two edits have the same preview. @param {Edit | undefined} was @param {Edit} now */
export const sameHints = (was, now) =>
  was?.steps === now.steps &&
  was.start === now.start &&
  was.choice.semantic === now.choice.semantic;

/** @param {Photo} photo @param {Edit} edit @param {AbortSignal} signal */
async function preview(photo, edit, signal) {
  const body = { edit: usable(edit) };
  if (wantsModels(body.edit)) {
    status.set({ state: "working", text: "Finding the subject" });
    await (encoding ??= encode(photo));
    signal.throwIfAborted();
  }
  status.set({ state: "working", text: "Previewing" });
  const bitmap = await requestBitmap(`photos/${photo.id}/preview`, { body, signal });
  signal.throwIfAborted();
  shown = edit;
  result.set({ matte: new Layer(photo, bitmap) });
}

/** @param {Photo} photo @param {Edit} edit @param {AbortSignal} signal */
async function tune(photo, edit, signal) {
  const action = searches(edit.choice) ? { label: "Stop", run: stop } : undefined;
  status.set({ state: "working", text: "Tuning", action });
  const { id, winner, tried } = await requestJob(
    `photos/${photo.id}/cut`,
    { body: { edit: usable(edit), tab: TAB }, signal },
    (text, fraction) => status.set({ state: "working", text, fraction, action }),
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
  announce(edit, winner, tried);
}

/** @param {Edit} edit @param {Setting | null} winner @param {number} tried */
function announce(edit, winner, tried) {
  const won = winner && tried > 1 ? winner : null;
  const hasSoft = edit.steps.some((step) => "brush" in step && step.brush === "soft");
  const parts = [
    "Full-resolution result",
    titleOf(winner?.method ?? "auto") + (won ? `, the best of ${tried}` : ""),
    winner && describeParameters(winner).join(", "),
    hasSoft && softObjection(edit) && "Soft edge strokes are not used",
    wantsModels(edit) && !modelsReady.value && "Strokes alone, for want of the pretrained models",
  ];
  status.set({
    state: "done",
    text: parts.filter(Boolean).join(" · "),
    action: won ? { label: "Pin these", run: () => choose(won) } : undefined,
  });
}

function stop() {
  turns.next();
  const text = "Stopped. The picture is not this search’s result.";
  status.set({ state: "stopped", text, action: { label: "Search again", run: solve } });
}

/** @param {unknown} error */
function fail(error) {
  const action = connected.value ? { label: "Try again", run: solve } : undefined;
  status.set({ state: "failed", text: "No result for this change.", action });
  showProblem(error, "solve");
}

async function solve() {
  const signal = turns.next();
  if (!work.value) return;
  const { photo, edit } = work.value;
  clearProblem("solve");
  try {
    if (!sameHints(shown, edit)) await preview(photo, edit, signal);
    await tune(photo, edit, signal);
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof Refusal && error.reason === "incomplete")) return fail(error);
    forget();
    status.set({ state: "waiting", text: error.message });
  }
}

function forget() {
  shown = undefined;
  result.set(null);
}

export function startSolver() {
  watchPhoto(() => {
    photoTurns.next();
    encoding = undefined;
    forget();
  });
  modelsReady.watch(() => {
    if (!work.value || !wantsModels(work.value.edit)) return;
    shown = undefined;
    solve();
  });
  work.watch(solve);
  connected.watch(() => connected.value && status.value.state === "failed" && solve());
}
