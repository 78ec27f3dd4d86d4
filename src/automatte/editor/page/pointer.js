// Mouse, pen and touch on the stage. One pointer paints; two fingers pan and zoom.

/** @import {Point} from "./types.js" */
import { drag, interrupt, panning, press } from "./brush.js";
import { oncePerFrame } from "./dom.js";
import { finishStroke } from "./history.js";
import { hover } from "./state.js";
import { onStage, panBy, stage, zoomBy } from "./viewport.js";

const MIDDLE_BUTTON = 1;
const PEN_ERASER_BUTTON = 5;
const PEN_LINGERS_MS = 500;
// Inside :is(), a browser that does not know :open skips it.
const OPEN_PICKER = ":is(select:open, input:open)";

/** The pointers that are down. @type {Map<number, Point>} */
const held = new Map();
let heldType = "";
/** Whether they move the photo. */
let moving = false;
/** The time until which a touch is taken for the hand that holds the pen. */
let penUntil = 0;
/** As of the last frame: the browser's own lists and pickers close before the press arrives. */
let pickerOpen = false;

const followPicker = oncePerFrame(() => {
  pickerOpen = Boolean(document.querySelector(OPEN_PICKER));
  if (pickerOpen) followPicker();
});

/** The middle of the held pointers, and how far apart they are. */
function grip() {
  const [first, second = first] = held.values();
  const spread = Math.hypot(first.x - second.x, first.y - second.y);
  return { x: (first.x + second.x) / 2, y: (first.y + second.y) / 2, spread };
}

/**
 * A hand rests on the screen while its pen hovers, and a moment longer.
 * @param {PointerEvent} event
 */
function followPen(event) {
  if (event.pointerType === "touch") return;
  if (event.pointerType === "mouse") return void (penUntil = 0);
  const left = event.type === "pointerout" && !event.relatedTarget;
  penUntil = left ? event.timeStamp + PEN_LINGERS_MS : Infinity;
  if (heldType === "touch" && held.size === 1) {
    interrupt();
    held.clear();
  }
}

/** @param {PointerEvent} event */
function down(event) {
  if (![0, MIDDLE_BUTTON, PEN_ERASER_BUTTON].includes(event.button)) return;
  // This press only closes the menu.
  if (pickerOpen || document.querySelector(":popover-open")) return;
  if (held.size && event.pointerType !== heldType) {
    if (event.pointerType === "touch") return;
    held.clear();
  }
  heldType = event.pointerType;
  held.set(event.pointerId, onStage(event));
  stage.setPointerCapture(event.pointerId);
  const palm = heldType === "touch" && event.timeStamp < penUntil;
  moving = held.size > 1 || (!palm && panning()) || event.button === MIDDLE_BUTTON;
  interrupt();
  if (!moving && !palm)
    press(onStage(event), event, event.button === PEN_ERASER_BUTTON ? "erase" : undefined);
}

/** @param {PointerEvent} event */
function move(event) {
  if (event.pointerType !== "touch") hover.set(onStage(event));
  if (!held.has(event.pointerId)) return;
  const before = grip();
  held.set(event.pointerId, onStage(event));
  if (!moving) {
    for (const step of [...(event.getCoalescedEvents?.() ?? []), event]) drag(onStage(step));
    return;
  }
  const after = grip();
  panBy(after.x - before.x, after.y - before.y);
  if (before.spread && after.spread) zoomBy(after.spread / before.spread, after);
}

/** @param {PointerEvent} event */
function up(event) {
  if (!held.delete(event.pointerId)) return;
  if (event.type === "pointercancel") interrupt();
  else finishStroke();
}

/** @param {WheelEvent} event */
function wheel(event) {
  event.preventDefault();
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 33;
  const [across, pixels] = [event.deltaX * unit, event.deltaY * unit];
  if (Math.abs(across) > Math.abs(pixels)) return panBy(-across, -pixels);
  // A trackpad's pinch arrives as small wheel steps with Ctrl held.
  const rate = event.ctrlKey && Math.abs(pixels) < 50 ? 0.01 : 0.002;
  zoomBy(Math.exp(-pixels * rate), onStage(event));
}

export function startPointer() {
  for (const type of ["pointerdown", "click", "keydown", "keyup"])
    addEventListener(type, followPicker);
  for (const type of /** @type {const} */ (["pointerdown", "pointermove", "pointerout"]))
    addEventListener(type, followPen, { capture: true });
  stage.addEventListener("pointerdown", down);
  stage.addEventListener("pointermove", move);
  stage.addEventListener("pointerup", up);
  stage.addEventListener("pointercancel", up);
  stage.addEventListener("pointerleave", () => hover.set(null));
  stage.addEventListener("wheel", wheel, { passive: false });
  // Otherwise Chromium takes a quick stroke for a fling, and spends the next tap on stopping it.
  stage.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
  // Otherwise the middle button starts the browser's own scrolling.
  stage.addEventListener(
    "mousedown",
    (event) => event.button === MIDDLE_BUTTON && event.preventDefault(),
  );
}
