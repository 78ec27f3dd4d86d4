// The ways to open a photo: argument, picker, drop, paste, or the example.

/** @import {Edit, Photo, Setup} from "./types.js" */
import { Turns, request, requestJson } from "./api.js";
import { byId, onClick, pickFile } from "./dom.js";
import { findEdit, lastShown } from "./drafts.js";
import { refusedByExport } from "./export.js";
import { begin } from "./history.js";
import { BLANK, work } from "./state.js";
import { clearProblem, showOpening, showProblem } from "./status.js";
import { upload } from "./upload.js";

const turns = new Turns();

/** @param {Photo} photo @param {Edit} edit @param {AbortSignal} signal */
function show(photo, edit, signal) {
  signal.throwIfAborted();
  clearProblem("picture");
  document.body.dataset.phase = "editing";
  document.title = `${photo.name} · automatte`;
  byId("photo-name", HTMLElement).textContent = photo.name;
  byId("photo-size", HTMLElement).textContent = `${photo.width} × ${photo.height}`;
  begin(photo, edit);
}

/** @param {File} file @param {(photo: Photo) => Promise<Edit>} editOf */
async function openFile(file, editOf = findEdit) {
  const signal = turns.next();
  showOpening(file.name);
  try {
    const photo = await upload("photos", file, signal);
    show(photo, await editOf(photo), signal);
  } finally {
    if (!signal.aborted) showOpening(null);
  }
}

export const choosePhoto = () => pickFile(openFile);

/** Always with its own strokes. What the user made of it before is among the earlier drafts. */
async function openExample() {
  const fetched = async (/** @type {string} */ name) =>
    new File([await (await request(`example/${name}`)).blob()], name);
  await openFile(await fetched("photo.jpg"), async (photo) => {
    const file = await upload(`photos/${photo.id}/hints/strokes`, await fetched("strokes.png"));
    return { ...BLANK, steps: [{ file }] };
  });
}

/** @param {Event} event @param {DataTransfer | null} transfer */
function receive(event, transfer) {
  const item = [...(transfer?.items ?? [])].find(({ kind }) => kind === "file");
  const file = item?.getAsFile();
  if (!item || !file) return;
  event.preventDefault();
  if (refusedByExport(file.name)) return;
  if (!item.webkitGetAsEntry()?.isDirectory) return openFile(file);
  showProblem(`${file.name} is a folder. The editor opens one photo at a time.`);
}

/** @param {Setup} setup */
export async function startOpening(setup) {
  onClick("open", choosePhoto);
  onClick("choose", choosePhoto);
  onClick("example", openExample);
  addEventListener("paste", (event) => receive(event, event.clipboardData));
  addEventListener("drop", (event) => receive(event, event.dataTransfer));
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      // Otherwise the browser leaves the page for whatever was dropped.
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
    });
  }
  const before = lastShown();
  const [photo, signal] = [before?.photo ?? setup.photo, turns.next()];
  try {
    if (!photo) return;
    // The server may have let the photo go.
    await requestJson(`photos/${photo.id}`);
    show(photo, before?.edit ?? (await findEdit(photo)), signal);
  } finally {
    if (!work.value) document.body.dataset.phase = "empty";
  }
}
