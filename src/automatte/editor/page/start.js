// The "Start from" menu: a mask, a trimap, saved strokes, an earlier draft, or nothing.

/** @import {Edit, HintKind, Photo} from "./types.js" */
/** @import {Draft} from "./drafts.js" */
import { byId, make, onClick, pickFile } from "./dom.js";
import { listDrafts, readDraft } from "./drafts.js";
import { change } from "./history.js";
import { freshEdit } from "./models.js";
import { TAB, work } from "./state.js";
import { showOpening } from "./status.js";
import { upload } from "./upload.js";

const menu = byId("start-menu", HTMLElement);

/** @param {HintKind} kind @param {File} file */
async function startFrom(kind, file) {
  const photo = work.value?.photo;
  if (!photo) return;
  showOpening(file.name);
  try {
    const hint = await upload(`photos/${photo.id}/hints/${kind}`, file);
    if (work.value?.photo !== photo) return;
    // Strokes go on top of what is there. A mask or a trimap replaces the other, or a found subject.
    if (kind === "strokes") change(({ steps }) => ({ steps: [...steps, { file: hint }] }));
    else
      change(({ choice }) => ({ start: { [kind]: hint }, choice: { ...choice, semantic: false } }));
  } finally {
    showOpening(null);
  }
}

/** @param {string} name @param {(edit: Edit) => Partial<Edit>} without */
const remover = (name, without) =>
  make("button", { onclick: () => change(without) }, `Stop using ${name}`);

/** @param {Edit} edit */
function removers({ start, steps }) {
  const hint = start.mask ?? start.trimap;
  const files = steps.flatMap((step) =>
    "file" in step
      ? remover(step.file.name, (now) => ({ steps: now.steps.filter((other) => other !== step) }))
      : [],
  );
  return hint ? [remover(hint.name, () => ({ start: {} })), ...files] : files;
}

/** @param {Photo} photo @param {Draft} draft */
function restorer(photo, { id, saved, summary }) {
  const onclick = async () => {
    const earlier = await readDraft(photo, id);
    if (work.value?.photo === photo) change(() => earlier);
  };
  const src = `api/photos/${photo.id}/drafts/${id}/thumbnail`;
  const when = new Date(1000 * saved).toLocaleString([], {
    dateStyle: "medium",
    timeStyle: "medium",
  });
  return make(
    "button",
    { onclick },
    make("img", { loading: "lazy", src, alt: "" }),
    make("span", {}, summary, make("small", {}, when)),
  );
}

async function fillMenu() {
  if (!work.value) return;
  const { photo, edit } = work.value;
  byId("start-files", HTMLElement).replaceChildren(...removers(edit));
  byId("earlier", HTMLElement).hidden = true;
  const drafts = (await listDrafts(photo)).filter(({ id, summary }) => id !== TAB && summary);
  byId("earlier-list", HTMLElement).replaceChildren(...drafts.map((each) => restorer(photo, each)));
  byId("earlier", HTMLElement).hidden = !drafts.length;
}

export function startStartMenu() {
  for (const button of menu.querySelectorAll("button")) {
    const kind = /** @type {HintKind | undefined} */ (button.dataset.start);
    if (kind) button.addEventListener("click", () => pickFile((file) => startFrom(kind, file)));
  }
  onClick("clear", () => change(freshEdit));
  onClick("start-toggle", fillMenu);
  menu.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("button")) menu.hidePopover();
  });
}
