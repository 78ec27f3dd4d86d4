// The ways to open a photo: argument, picker, drop, paste, or the example.

/** @import {Photo, Setup} from "./types.js" */
import { Turns, request, requestJson } from "./api.js";
import { byId, onClick, pickFile } from "./dom.js";
import { findDraft, lastPlace, markOpened } from "./drafts.js";
import { begin } from "./history.js";
import { startFrom } from "./start.js";
import { BLANK, work } from "./state.js";
import { clearProblem, showOpening } from "./status.js";
import { upload } from "./upload.js";

const turns = new Turns();

/** @param {Photo} photo @param {AbortSignal} signal @param {string[]} [ownDrafts] */
async function show(photo, signal, ownDrafts) {
  const { id, edit } = await findDraft(photo, ownDrafts);
  signal.throwIfAborted();
  document.body.dataset.phase = "editing";
  document.title = `${photo.name} · automatte`;
  byId("photo-name", HTMLElement).textContent = photo.name;
  byId("photo-size", HTMLElement).textContent = `${photo.width} × ${photo.height}`;
  begin(photo, edit);
  markOpened(id);
}

/** @param {File} file */
async function openFile(file) {
  const signal = turns.next();
  clearProblem();
  showOpening(file.name);
  try {
    await show(await upload("photos", file, signal), signal);
  } finally {
    if (!signal.aborted) showOpening(null);
  }
}

export const choosePhoto = () => pickFile(openFile);

async function openExample() {
  const file = async (/** @type {string} */ name) =>
    new File([await (await request(`example/${name}`)).blob()], name);
  await openFile(await file("photo.jpg"));
  if (work.value?.edit === BLANK) await startFrom("strokes", await file("strokes.png"));
}

/** @param {Event} event @param {DataTransfer | null} transfer */
function receive(event, transfer) {
  const file = transfer?.files[0];
  if (!file) return;
  event.preventDefault();
  openFile(file);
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
  const place = lastPlace();
  const photo = place?.photo ?? setup.photo;
  try {
    // The name is this tab's own: another may have opened the same photo under a different one.
    if (photo)
      await show(
        { ...(await requestJson(`photos/${photo.id}`)), name: photo.name },
        turns.next(),
        place?.drafts,
      );
  } finally {
    if (!work.value) document.body.dataset.phase = "empty";
  }
}
