// The pretrained models: whether they can be used, and the bar that offers to get them.

/** @import {Edit, Models} from "./types.js" */
import { Turns, requestJob, requestJson } from "./api.js";
import { byId, onClick } from "./dom.js";
import { change } from "./history.js";
import { isPrompt } from "./prompts.js";
import { Signal, watchAll } from "./signal.js";
import { BLANK, modelsReady, work } from "./state.js";
import { messageOf, say } from "./status.js";

const DECLINED = "automatte declined the models";

const turns = new Turns();
/** @type {Models} */
let models = { installed: false, missing: [], megabytes: null };
/** A download that runs, or with no fraction has failed. */
const attempt = new Signal(/** @type {{text: string, fraction?: number} | null} */ (null));
const offering = new Signal(!localStorage.getItem(DECLINED));

/** @param {Edit} edit */
export const wantsModels = ({ choice, steps }) => choice.semantic || steps.some(isPrompt);

/** What of an edit can be followed now. It never waits for a download. @param {Edit} edit */
export function usable(edit) {
  if (modelsReady.value) return edit;
  const steps = edit.steps.filter((step) => !isPrompt(step));
  return { ...edit, steps, choice: { ...edit.choice, semantic: false } };
}

/** The edit that a photo starts with: with the models, one that finds its subject. */
export const freshEdit = () => ({
  ...BLANK,
  choice: { ...BLANK.choice, semantic: modelsReady.value },
});

/** Show how to get the models, even if the user has turned that down before. */
export const offerModels = () => offering.set(true);

async function look() {
  models = await requestJson("models");
  modelsReady.set(models.installed && !models.missing.length);
}

async function download() {
  const signal = turns.next();
  attempt.set({ text: "Starting the download", fraction: 0 });
  try {
    await requestJob("models", { body: {}, signal }, (text, fraction) =>
      attempt.set({ text, fraction }),
    );
    await look();
    attempt.set(null);
  } catch (error) {
    attempt.set(signal.aborted ? null : { text: messageOf(error) });
  }
}

function decline() {
  if (attempt.value?.fraction !== undefined) return turns.next();
  localStorage.setItem(DECLINED, "yes");
  attempt.set(null);
  offering.set(false);
}

function drawBar() {
  const [{ installed, missing, megabytes }, running] = [
    models,
    attempt.value?.fraction !== undefined,
  ];
  const offer = installed
    ? `To have subjects found for you and to select by clicking, download ${missing.join(" and ")} from huggingface.co (${megabytes} MB, once).`
    : "To have subjects found for you and to select by clicking: pip install 'automatte[semantic]'";
  const shown = offering.value && !modelsReady.value;
  say("models-text", shown ? (attempt.value?.text ?? offer) : "", "models");
  byId("models-download", HTMLElement).hidden = running || !installed;
  say("models-decline", running ? "Cancel download" : "Not now");
  Object.assign(byId("models-progress", HTMLProgressElement), {
    hidden: !running,
    value: attempt.value?.fraction ?? 0,
  });
}

/** A photo that the user has not begun on gets its subject as soon as the models arrive. */
function findSubject() {
  const edit = work.value?.edit;
  if (modelsReady.value && edit && !edit.steps.length && !Object.keys(edit.start).length)
    change(({ choice }) => ({ choice: { ...choice, semantic: true } }));
}

export async function startModels() {
  await look();
  onClick("models-download", download);
  onClick("models-decline", decline);
  // Another tab may have downloaded them.
  addEventListener("focus", () => models.installed && !modelsReady.value && look());
  watchAll([attempt, offering, modelsReady], drawBar);
  modelsReady.watch(findSubject);
}
