// Other methods' mattes as thumbnails. The search runs only while the strip is open and the editor
// idle.

/** @import {Edit, Setting} from "./types.js" */
import { Turns, requestJob } from "./api.js";
import { choose, describeParameters, searches, titleOf } from "./choice.js";
import { bindPanel, byId, make, onClick } from "./dom.js";
import { usable } from "./models.js";
import { watchAll } from "./signal.js";
import { sameHints } from "./solver.js";
import { modelsReady, status, watchPhoto, work } from "./state.js";
import { capitalised, messageOf, say } from "./status.js";

/** @typedef {Setting & {wins: string[], thumbnail: string}} Alternative */

const list = byId("alternatives-list", HTMLElement);
const open = bindPanel("alternatives");
const turns = new Turns();

/** What the thumbnails were made from. @type {Edit | undefined} */
let searched;
/** @type {{alternative: Alternative, button: HTMLElement}[]} */
let offered = [];

/** @param {Alternative} alternative */
function offer(alternative) {
  const { method, pinned, wins, thumbnail } = alternative;
  const note = wins.length
    ? `Best by ${wins.join(" and ").toUpperCase()}`
    : method === "auto"
      ? "The default"
      : "Also tried";
  const button = make(
    "button",
    {
      className: "alternative",
      onclick: () => choose({ method, pinned, grid: "default", criterion: "auto" }),
    },
    make("img", { src: thumbnail, alt: "" }),
    make(
      "span",
      {},
      titleOf(method),
      make("small", { className: wins.length ? "winner" : "" }, note),
      ...describeParameters(alternative).map((text) => make("small", {}, text)),
    ),
  );
  return { alternative, button };
}

/** @param {Alternative[]} alternatives @param {Edit} [edit] */
function fill(alternatives, edit) {
  [searched, offered] = [edit, alternatives.map(offer)];
  list.replaceChildren(...offered.map(({ button }) => button));
}

/** @param {Edit} edit */
function markTaken({ choice }) {
  for (const { alternative, button } of offered) {
    const { method, pinned } = alternative;
    const samePins = Object.keys(pinned).every((name) => pinned[name] === choice.pinned[name]);
    const taken = method === "auto" ? !searches(choice) : method === choice.method && samePins;
    button.ariaPressed = String(taken);
  }
}

/** @param {string} text */
function tell(text, searching = false) {
  say("alternatives-status", text);
  say("alternatives-close", searching ? "Stop" : "Close");
}

async function refresh() {
  const signal = turns.next();
  if (!work.value) return;
  const { photo, edit } = work.value;
  // Taking an alternative changes only the method, which leaves the thumbnails true.
  list.inert = !sameHints(searched, edit);
  if (list.inert) {
    tell("Alternatives appear once there is a result.");
    if (!open.value || status.value.state !== "done") return;
    try {
      const found = await requestJob(
        `photos/${photo.id}/alternatives`,
        { body: { edit: usable(edit) }, signal },
        (stage) => tell(`${capitalised(stage)}…`, true),
      );
      fill(found.alternatives, edit);
    } catch (error) {
      if (!signal.aborted) tell(messageOf(error));
      return;
    }
    list.inert = false;
  }
  tell(
    "Choose the one that looks best. CC and MI score how closely a matte’s edges follow the photo’s.",
  );
  markTaken(edit);
}

export function startAlternatives() {
  onClick("alternatives-close", () => open.set(false));
  watchPhoto(() => fill([]));
  modelsReady.watch(() => fill([]));
  watchAll([work, status, open], refresh);
}
