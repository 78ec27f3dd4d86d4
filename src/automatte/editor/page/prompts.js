// The clicks and boxes of the Select tool. While one is being made, it is held as a stroke.

/** @import {Photo, Prompt, Step, Stroke} from "./types.js" */

/** @param {Step} step @returns {step is Prompt} */
export const isPrompt = (step) => "click" in step || "box" in step;

/** @param {string} brush */
export const selects = (brush) => brush === "select" || brush === "deselect";

/**
 * A click if the gesture ended within its radius, or else a box. Null if it missed the photo.
 * @param {Stroke} gesture
 * @param {Photo} photo
 * @returns {Prompt | null}
 */
export function promptOf({ brush, radius, points }, { width, height }) {
  const [[x, y], [endX, endY]] = [points, points.slice(-2)];
  if (Math.hypot(endX - x, endY - y) < radius) {
    if (x < 0 || y < 0 || x >= width || y >= height) return null;
    return { click: brush === "select" ? "keep" : "remove", point: [x, y].map(Math.floor) };
  }
  const corners = [Math.min(x, endX), Math.min(y, endY), Math.max(x, endX), Math.max(y, endY)];
  const box = corners.map((value, index) =>
    Math.min(Math.max(Math.round(value), 0), index % 2 ? height : width),
  );
  return box[0] < box[2] && box[1] < box[3] ? { box } : null;
}

/** The options that give the command these clicks and this box. @param {Step[]} steps */
export const promptArguments = (steps) =>
  steps
    .filter(isPrompt)
    .map((step) => ("box" in step ? `--box ${step.box}` : `--${step.click} ${step.point}`))
    .join(" ");
