// Other methods' mattes as thumbnails. The search runs only while the strip is open and the editor
// idle.

/** @import {Edit} from "./types.js" */
import { Turns, requestJob } from "./api.js";
import { bindPanel, byId, make } from "./dom.js";
import { choose, describeChoice } from "./method.js";
import { Signal, watchAll } from "./signal.js";
import { tuned, work } from "./state.js";
import { capitalised, messageOf } from "./status.js";

/**
 * @typedef {{method: string, pinned: Record<string, number>, name: string, wins: string[],
 * thumbnail: string}} Alternative
 */

const list = byId("alternatives-list", HTMLElement);
const status = byId("alternatives-status", HTMLElement);
/** @type {Signal<boolean>} */
const open = new Signal(false);
const turns = new Turns();

/** What the thumbnails were made from. @type {typeof work.value} */
let searched = null;
/** @type {{alternative: Alternative, button: HTMLElement}[]} */
let offered = [];

/** @param {Alternative} alternative */
function offer(alternative) {
  const { method, pinned, name, wins, thumbnail } = alternative;
  const note = wins.length
    ? `Best by ${wins.join(" and ").toUpperCase()}`
    : method === "auto"
      ? "The default"
      : "Also tried";
  const button = make(
    "button",
    {
      className: "alternative",
      title: name,
      onclick: () => choose({ method, pinned, grid: "default" }),
    },
    make("img", { src: thumbnail, alt: "" }),
    describeChoice(alternative),
    make("small", { className: wins.length ? "winner" : "" }, note),
  );
  return { alternative, button };
}

/** @param {Edit} edit */
function markTaken({ choice }) {
  for (const { alternative, button } of offered) {
    const samePins = JSON.stringify(alternative.pinned) === JSON.stringify(choice.pinned);
    button.ariaPressed = String(alternative.method === choice.method && samePins);
  }
}

/** Taking an alternative changes only the method, which leaves the thumbnails true. */
function upToDate() {
  const [was, now] = [searched?.edit, work.value?.edit];
  const sameHints = was?.strokes === now?.strokes && was?.start === now?.start;
  return (
    searched?.photo === work.value?.photo &&
    sameHints &&
    was?.choice.semantic === now?.choice.semantic
  );
}

async function refresh() {
  const [signal, asked] = [turns.next(), work.value];
  if (!asked) return;
  list.inert = !upToDate();
  if (list.inert) {
    status.textContent = "Alternatives appear once there is a result.";
    if (!open.value || !tuned.value) return;
    try {
      const found = await requestJob(
        `photos/${asked.photo.id}/alternatives`,
        { body: { edit: asked.edit }, signal },
        (stage, fraction) => {
          status.textContent = `${capitalised(stage)}… ${Math.round(100 * fraction)}%`;
        },
      );
      [searched, offered] = [asked, found.alternatives.map(offer)];
    } catch (error) {
      if (!signal.aborted) status.textContent = messageOf(error);
      return;
    }
    list.replaceChildren(...offered.map(({ button }) => button));
    list.inert = false;
  }
  status.textContent =
    "Choose the one that looks best. CC and MI score how closely a matte’s edges follow the photo’s.";
  markTaken(asked.edit);
}

export function startAlternatives() {
  bindPanel("alternatives", open);
  watchAll([work, tuned, open], refresh);
}
