// The export dialog. The server makes the file, and the browser saves it as a download.

/** @import {Photo, Setup} from "./types.js" */
import { Refusal, Turns, requestJob } from "./api.js";
import { bindRadios, byId, make, onClick } from "./dom.js";
import { strokeLayer } from "./ink.js";
import { usable } from "./models.js";
import { promptArguments } from "./prompts.js";
import { Signal } from "./signal.js";
import { TAB, backdropPicture, backdropView, status, watchPhoto, work } from "./state.js";
import { capitalised, messageOf, say } from "./status.js";
import { colourOf } from "./views.js";

const dialog = byId("export", HTMLDialogElement);
const format = byId("export-format", HTMLSelectElement);
const progress = byId("export-progress", HTMLProgressElement);
const message = byId("export-status", HTMLElement);
const kind = new Signal("cutout");
const turns = new Turns();
/** Whether Save was pressed before the result was finished. */
let awaitingResult = false;
/** The output options that apply to the chosen kind and format. @type {HTMLInputElement[]} */
let options = [];

/** @param {string[]} lossy */
function offerOptions(lossy) {
  const names = {
    cutout: ["size", "crop", "despill", "quality"],
    composite: ["size", "crop", "despill", "quality", "shadow"],
    matte: ["size", "crop"],
  }[kind.value];
  options = [];
  for (const input of dialog.querySelectorAll("input")) {
    if (input.type === "radio") continue;
    const applies =
      names?.includes(input.name) && (input.name !== "quality" || lossy.includes(format.value));
    input.disabled = /** @type {HTMLElement} */ (input.parentElement).hidden = !applies;
    if (applies) options.push(input);
  }
}

/** @param {HTMLInputElement} input */
function valueOf({ type, checked, value, valueAsNumber }) {
  if (type === "checkbox") return checked;
  return value.trim() ? (type === "number" ? valueAsNumber : value) : undefined;
}

/** @param {"ready" | "working" | "failed"} state @param {string} text */
function show(state, text, fraction = 0) {
  message.className = state;
  message.textContent = capitalised(text);
  progress.hidden = state !== "working";
  progress.value = fraction;
  byId("export-options", HTMLFieldSetElement).disabled = state === "working";
  byId("export-save", HTMLButtonElement).disabled = state === "working";
}

export function openExport() {
  if (!work.value) return;
  const name =
    { picture: backdropPicture.value?.name, colour: colourOf("colour") }[backdropView.value] ??
    backdropView.value;
  byId("export-backdrop", HTMLElement).textContent = `On ${name}; the view sets the backdrop`;
  const prompts = promptArguments(work.value.edit.steps);
  say("export-prompts", prompts && `The file leaves out your selection: ${prompts}`);
  show(
    "ready",
    `The photo is ${work.value.photo.width} × ${work.value.photo.height}. PNG and TIFF keep a 16-bit photo’s depth.`,
  );
  dialog.showModal();
}

/**
 * Say in the dialog, if it is open, that `name` will not be opened under it.
 * @param {string} name
 */
export function refusedByExport(name) {
  if (dialog.open && progress.hidden) show("failed", `Close this first to open ${name}.`);
  return dialog.open;
}

/** @param {string} href @param {Photo} photo @param {string} ending */
function download(href, photo, ending) {
  make("a", { href, download: `${photo.name.replace(/\.[^.]*$/, "")}-${ending}` }).click();
}

/** Download the strokes without the server's help. */
async function rescue() {
  if (!work.value) return;
  const { photo } = work.value;
  download(URL.createObjectURL(await strokeLayer(work.value)), photo, "strokes.png");
}

async function save() {
  if (!work.value) return;
  // Waiting here, and not on the server, leaves its workers free for other tabs.
  awaitingResult = kind.value !== "strokes" && status.value.state === "working";
  if (awaitingResult) return show("working", status.value.text, status.value.fraction);
  const [{ photo, edit }, signal] = [work.value, turns.next()];
  const backdrop = { colour: colourOf(backdropView.value), picture: backdropPicture.value?.id };
  const chosen = Object.fromEntries(options.map((input) => [input.name, valueOf(input)]));
  const body = {
    edit: usable(edit),
    tab: TAB,
    kind: kind.value,
    suffix: format.value,
    backdrop,
    ...chosen,
  };
  show("working", "Starting");
  try {
    const { id } = await requestJob(
      `photos/${photo.id}/export`,
      { body, signal },
      (stage, fraction) => show("working", stage, fraction),
    );
    download(`api/downloads/${id}`, photo, body.kind + body.suffix);
  } catch (error) {
    if (signal.aborted) return;
    const stopped = error instanceof Refusal && error.reason === "stopped";
    if (!stopped) return show("failed", messageOf(error));
    if (body.kind !== "strokes")
      return show("failed", `${error.message} Strokes can still be saved.`);
    await rescue();
  }
  dialog.close();
}

/** @param {Setup} setup */
export function startExport({ formats, lossy }) {
  onClick("export-toggle", openExport);
  onClick("export-cancel", () => dialog.close());
  onClick("rescue", rescue);
  dialog.addEventListener("close", () => {
    awaitingResult = false;
    turns.next();
  });
  byId("export-form", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    // A stopped search is started again where it can be seen.
    if (kind.value !== "strokes" && status.value.state === "stopped") status.value.action?.run();
    save();
  });
  status.watch(() => awaitingResult && dialog.open && save());
  // A photo that was already on its way must not be exported in place of the one that was meant.
  watchPhoto(() => dialog.close());
  bindRadios("export-kinds", kind);
  kind.watch(() => {
    format.replaceChildren(
      ...formats[kind.value].map((suffix) => new Option(suffix.slice(1).toUpperCase(), suffix)),
    );
    offerOptions(lossy);
  });
  format.addEventListener("change", () => offerOptions(lossy));
}
