// The export dialog. The server makes the file, and the browser saves it as a download.

/** @import {Setup} from "./types.js" */
import { Turns, requestJob } from "./api.js";
import { bindRadios, byId, make, onClick } from "./dom.js";
import { Signal } from "./signal.js";
import { TAB, backdropPicture, backdropView, work } from "./state.js";
import { capitalised, messageOf } from "./status.js";
import { colourOf } from "./views.js";

const dialog = byId("export", HTMLDialogElement);
const format = byId("export-format", HTMLSelectElement);
const progress = byId("export-progress", HTMLProgressElement);
const status = byId("export-status", HTMLElement);
const kind = new Signal("cutout");
const turns = new Turns();

/** @param {"ready" | "working" | "failed"} state @param {string} text */
function show(state, text, fraction = 0) {
  status.className = state;
  status.textContent = capitalised(text);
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
  show(
    "ready",
    `Full size, ${work.value.photo.width} × ${work.value.photo.height}. PNG and TIFF keep a 16-bit photo’s depth.`,
  );
  dialog.showModal();
}

async function save() {
  if (!work.value) return;
  const [{ photo, edit }, signal] = [work.value, turns.next()];
  const backdrop = { colour: colourOf(backdropView.value), picture: backdropPicture.value?.id };
  const body = { edit, tab: TAB, kind: kind.value, suffix: format.value, backdrop };
  show("working", "Starting");
  try {
    const { id } = await requestJob(
      `photos/${photo.id}/export`,
      { body, signal },
      (stage, fraction) => show("working", stage, fraction),
    );
    const download = `${photo.name.replace(/\.[^.]*$/, "")}-${body.kind}${body.suffix}`;
    make("a", { href: `api/downloads/${id}`, download }).click();
    dialog.close();
  } catch (error) {
    if (!signal.aborted) show("failed", messageOf(error));
  }
}

/** @param {Setup} setup */
export function startExport({ formats }) {
  onClick("export-toggle", openExport);
  onClick("export-cancel", () => dialog.close());
  dialog.addEventListener("close", () => turns.next());
  byId("export-form", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    save();
  });
  bindRadios("export-kinds", kind);
  kind.watch(() => {
    format.replaceChildren(
      ...formats[kind.value].map((suffix) => new Option(suffix.slice(1).toUpperCase(), suffix)),
    );
  });
}
