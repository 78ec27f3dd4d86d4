// The "Start from" menu: a mask, a trimap, saved strokes, an earlier draft, or nothing.

/** @import {HintKind} from "./types.js" */
import { byId, make, onClick, pickFile } from "./dom.js";
import { listDrafts, readDraft } from "./drafts.js";
import { change } from "./history.js";
import { BLANK, TAB, work } from "./state.js";
import { showOpening } from "./status.js";
import { upload } from "./upload.js";

const DRAFTS_SHOWN = 6;
const menu = byId("start-menu", HTMLElement);

/** @param {HintKind} kind @param {File} file */
export async function startFrom(kind, file) {
  const photo = work.value?.photo;
  if (!photo) return;
  showOpening(file.name);
  try {
    const hint = await upload(`photos/${photo.id}/hints/${kind}`, file);
    if (work.value?.photo !== photo) return;
    // A mask and a trimap replace each other.
    change(({ start }) => ({
      start: { ...(kind === "strokes" ? start : { strokes: start.strokes }), [kind]: hint },
    }));
  } finally {
    showOpening(null);
  }
}

async function fillMenu() {
  if (!work.value) return;
  const { photo, edit } = work.value;
  const removers = Object.entries(edit.start).flatMap(([kind, hint]) => {
    const onclick = () => change(({ start }) => ({ start: { ...start, [kind]: undefined } }));
    return hint ? make("button", { onclick }, `Stop using ${hint.name}`) : [];
  });
  byId("start-files", HTMLElement).replaceChildren(...removers);

  const drafts = (await listDrafts(photo)).filter(({ id }) => id !== TAB).slice(0, DRAFTS_SHOWN);
  const restorers = drafts.map(({ id, saved }) => {
    const onclick = () => readDraft(photo, id).then((earlier) => change(() => earlier));
    const when = new Date(1000 * saved).toLocaleString([], {
      dateStyle: "medium",
      timeStyle: "medium",
    });
    return make("button", { onclick }, when);
  });
  byId("earlier-list", HTMLElement).replaceChildren(...restorers);
  byId("earlier", HTMLElement).hidden = !drafts.length;
}

export function startStartMenu() {
  for (const button of menu.querySelectorAll("button")) {
    const kind = /** @type {HintKind | undefined} */ (button.dataset.start);
    if (kind) button.addEventListener("click", () => pickFile((file) => startFrom(kind, file)));
  }
  onClick("clear", () => change(() => BLANK));
  onClick("start-toggle", fillMenu);
  menu.addEventListener("click", () => menu.hidePopover());
}
