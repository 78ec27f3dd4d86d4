// The brush: its controls, its outline on the stage, and the stroke that it leaves.

/** @import {Point} from "./types.js" */
import { softObjection } from "./choice.js";
import { bindRadios, byId } from "./dom.js";
import { finishStroke } from "./history.js";
import { drawTip } from "./ink.js";
import { offerModels } from "./models.js";
import { watchAll } from "./signal.js";
import {
  brushSize,
  hover,
  modelsReady,
  selecting,
  spaceHeld,
  tool,
  watchPhoto,
  wetStroke,
  work,
} from "./state.js";
import { showProblem } from "./status.js";
import { clamp, onPhoto, stage, viewport } from "./viewport.js";

/** Points closer than this many CSS pixels add nothing to a stroke. */
const SPACING = 1.5;
/** A stroke that goes this many CSS pixels from its start was meant. */
const DELIBERATE = 40;
/** A click may slip by this many CSS pixels before it becomes a box. */
const CLICK_SLIP = 6;

const slider = byId("size", HTMLInputElement);
const cursor = byId("cursor", HTMLElement);
const soft = byId("soft", HTMLInputElement);

export const panning = () => tool.value === "pan" || spaceHeld.value;

/** @param {number} value */
const rounded = (value) => Math.round(value * 100) / 100;

/** @param {string} way */
const opposite = (way) => (way === "select" ? "deselect" : "select");

/** Change between adding and taking away. */
export function swap() {
  if (tool.value === "select") selecting.set(opposite(selecting.value));
  else tool.set(tool.value === "keep" ? "remove" : "keep");
}

/** @param {Point} point On the stage. @param {{altKey: boolean}} keys */
export function press(point, { altKey }, brush = tool.value) {
  const { x, y } = onPhoto(point);
  const reach = brush === "select" ? CLICK_SLIP : brushSize.value / 2;
  if (brush === "select") brush = altKey ? opposite(selecting.value) : selecting.value;
  const radius = rounded(reach / viewport.value.scale);
  wetStroke.set({ brush, radius, points: [rounded(x), rounded(y)] });
}

/** @param {Point} point On the stage. */
export function drag(point) {
  const stroke = wetStroke.value;
  if (!stroke) return;
  const [{ x, y }, [lastX, lastY]] = [onPhoto(point), stroke.points.slice(-2)];
  if (Math.hypot(x - lastX, y - lastY) * viewport.value.scale < SPACING) return;
  stroke.points.push(rounded(x), rounded(y));
  drawTip(stroke);
}

/** End a stroke that something broke into. A short one was only the start of another gesture. */
export function interrupt() {
  const points = wetStroke.value?.points ?? [];
  const reach = (/** @type {number} */ value, /** @type {number} */ index) =>
    Math.abs(value - points[index % 2]) * viewport.value.scale > DELIBERATE;
  if (points.some(reach)) finishStroke();
  wetStroke.set(null);
}

/** A tool that would do nothing cannot be held, and says why. */
function guardSoftEdge() {
  const objection = work.value ? softObjection(work.value.edit) : "";
  soft.ariaDisabled = String(Boolean(objection));
  soft.title = objection;
  if (!objection || tool.value !== "soft") return;
  tool.set("keep");
  showProblem(objection);
}

function guardSelect() {
  byId("select", HTMLElement).ariaDisabled = String(!modelsReady.value);
  if (tool.value === "select" && !modelsReady.value) {
    tool.set("keep");
    offerModels();
  }
  byId("selecting", HTMLElement).hidden = tool.value !== "select";
  byId("size-control", HTMLElement).hidden = tool.value === "select";
}

/** @param {1 | -1} direction */
export function resize(direction) {
  const size = brushSize.value + direction * Math.ceil(brushSize.value / 6);
  brushSize.set(clamp(size, Number(slider.min), Number(slider.max)));
}

function drawCursor() {
  stage.dataset.tool = panning() ? "pan" : tool.value;
  cursor.hidden = panning() || !hover.value;
  const { x, y } = hover.value ?? { x: 0, y: 0 };
  const side = `${tool.value === "select" ? 2 * CLICK_SLIP : brushSize.value}px`;
  Object.assign(cursor.style, { left: `${x}px`, top: `${y}px`, width: side, height: side });
}

export function startBrush() {
  bindRadios("tools", tool);
  bindRadios("selecting", selecting);
  slider.addEventListener("input", () => brushSize.set(slider.valueAsNumber));
  brushSize.watch(() => {
    slider.valueAsNumber = brushSize.value;
    byId("size-value", HTMLElement).textContent = `Size ${brushSize.value}`;
  });
  watchAll([hover, tool, spaceHeld, brushSize], drawCursor);
  watchPhoto(() => {
    tool.set(modelsReady.value && !work.value?.edit.steps.length ? "select" : "keep");
    selecting.set("select");
  });
  watchAll([work, tool, modelsReady], guardSoftEdge);
  watchAll([tool, modelsReady], guardSelect);
}
