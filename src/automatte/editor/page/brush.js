// The brush: its controls, its outline on the stage, and the stroke that it leaves.

/** @import {Point} from "./types.js" */
import { bindRadios, byId } from "./dom.js";
import { change } from "./history.js";
import { drawTip } from "./ink.js";
import { Signal, watchAll } from "./signal.js";
import { brushSize, spaceHeld, tool, watchPhoto, wetStroke } from "./state.js";
import { clamp, onPhoto, stage, viewport } from "./viewport.js";

/** Points closer than this many CSS pixels add nothing to a stroke. */
const SPACING = 1.5;

const slider = byId("size", HTMLInputElement);
const cursor = byId("cursor", HTMLElement);

/** Where the brush is on the stage, if anywhere. @type {Signal<Point | null>} */
export const hover = new Signal(null);

export const panning = () => tool.value === "pan" || spaceHeld.value;

/** @param {number} value */
const rounded = (value) => Math.round(value * 100) / 100;

/** @param {Point} point On the stage. */
export function press(point, brush = tool.value) {
  const { x, y } = onPhoto(point);
  const radius = rounded(brushSize.value / 2 / viewport.value.scale);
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

export function lift() {
  const stroke = wetStroke.value;
  if (stroke) change(({ strokes }) => ({ strokes: [...strokes, stroke] }));
  wetStroke.set(null);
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
  const side = `${brushSize.value}px`;
  Object.assign(cursor.style, { left: `${x}px`, top: `${y}px`, width: side, height: side });
}

export function startBrush() {
  bindRadios("tools", tool);
  slider.addEventListener("input", () => brushSize.set(slider.valueAsNumber));
  brushSize.watch(() => {
    slider.valueAsNumber = brushSize.value;
    byId("size-value", HTMLElement).textContent = `Size ${brushSize.value}`;
  });
  watchAll([hover, tool, spaceHeld, brushSize], drawCursor);
  watchPhoto(() => wetStroke.set(null));
}
