// Shortcuts, and painting from the keyboard.

import { drag, panning, press, resize, swap } from "./brush.js";
import { openExport } from "./export.js";
import { finishStroke, redo, undo } from "./history.js";
import { choosePhoto } from "./opening.js";
import { hover, spaceHeld, tool, view, wetStroke } from "./state.js";
import {
  clamp,
  fit,
  panBy,
  stage,
  stageCentre,
  zoomIn,
  zoomOut,
  zoomToActualPixels,
} from "./viewport.js";
import { VIEWS } from "./views.js";

/** @type {Record<string, (() => void) | undefined>} */
const SHORTCUTS = {
  w: () => tool.set("select"),
  k: () => tool.set("keep"),
  r: () => tool.set("remove"),
  s: () => tool.set("soft"),
  e: () => tool.set("erase"),
  h: () => tool.set("pan"),
  x: swap,
  "[": () => resize(-1),
  "]": () => resize(1),
  "+": zoomIn,
  "=": zoomIn,
  "-": zoomOut,
  0: fit,
  z: zoomToActualPixels,
  ...Object.fromEntries(VIEWS.map((name, index) => [index + 1, () => view.set(name)])),
  "ctrl+z": undo,
  "ctrl+shift+z": redo,
  "ctrl+y": redo,
  "ctrl+o": choosePhoto,
  "ctrl+s": openExport,
};

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** What a key types on a US keyboard, where that matters here. @param {string} code */
const latin = (code) =>
  ({ BracketLeft: "[", BracketRight: "]" })[code] ?? code.replace(/^(Key|Digit)/, "");

/** @param {KeyboardEvent} event */
function shortcutFor({ key, code, ctrlKey, altKey, metaKey, shiftKey }) {
  // Many layouts type brackets with AltGr, which Windows reports as Ctrl and Alt.
  const prefix = (ctrlKey && !altKey) || metaKey ? (shiftKey ? "ctrl+shift+" : "ctrl+") : "";
  const find = (/** @type {string} */ name) => SHORTCUTS[prefix + name.toLowerCase()];
  // Keys that type another alphabet go by their place, as does a top row that has no digits.
  const byPlace = /[^ -~]/.test(key) || code.startsWith("Digit");
  return find(key) ?? (byPlace ? find(latin(code)) : undefined);
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
  const field = event.ctrlKey || event.metaKey ? "[type=number]" : "[type=number], select";
  const typing = event.target instanceof Element && event.target.matches(field);
  if (typing || document.querySelector("dialog[open]")) return;
  // Tabbing away from the photo gives the space bar back to the buttons.
  if (event.key === "Tab") hover.set(null);
  const pans = event.key === " " && (hover.value || event.target === stage);
  const action = pans ? () => spaceHeld.set(true) : shortcutFor(event);
  if (!action) return;
  event.preventDefault();
  action();
}

/** @param {KeyboardEvent} event */
function steer(event) {
  const [arrow, at, centre] = [ARROWS[event.key], hover.value ?? stageCentre(), stageCentre()];
  if (event.key === "Escape" && wetStroke.value) undo();
  if (event.key === "Enter" && !event.repeat && !panning()) press(at, event);
  if (!arrow) return;
  event.preventDefault();
  const [right, down] = arrow.map((unit) => unit * (event.shiftKey ? 40 : 8));
  if (panning()) return panBy(-right, -down);
  const next = { x: clamp(at.x + right, 0, 2 * centre.x), y: clamp(at.y + down, 0, 2 * centre.y) };
  hover.set(next);
  drag(next);
}

export function startKeys() {
  addEventListener("keydown", shortcut);
  addEventListener("keyup", (event) => {
    if (event.key !== " " || !spaceHeld.value) return;
    event.preventDefault();
    spaceHeld.set(false);
  });
  addEventListener("blur", () => spaceHeld.set(false));
  stage.addEventListener("keydown", steer);
  stage.addEventListener("keyup", (event) => event.key === "Enter" && finishStroke());
  stage.addEventListener("blur", () => {
    stage.classList.remove("tabbed");
    finishStroke();
  });
  // Judged once, on arrival: otherwise any shortcut would put a ring round a photo that was
  // clicked.
  stage.addEventListener("focus", () => {
    if (hover.value || !stage.matches(":focus-visible")) return;
    stage.classList.add("tabbed");
    hover.set(stageCentre());
  });
}
