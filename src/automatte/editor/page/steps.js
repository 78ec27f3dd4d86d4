// What a finished gesture does to the steps of an edit.

/** @import {Photo, Point, Step, Stroke} from "./types.js" */
import { isPrompt, promptOf, selects } from "./prompts.js";

/**
 * Whether a stroke comes within its radius of a shape.
 * @param {Stroke} stroke
 * @param {(point: Point) => number} distanceTo
 */
function reaches({ radius, points }, distanceTo) {
  let [lastX, lastY] = points;
  for (let index = 0; index < points.length; index += 2) {
    const [endX, endY] = points.slice(index, index + 2);
    const count = Math.ceil(Math.hypot(endX - lastX, endY - lastY) / radius) || 1;
    for (let part = 1; part <= count; part++) {
      const x = lastX + ((endX - lastX) * part) / count;
      const y = lastY + ((endY - lastY) * part) / count;
      if (distanceTo({ x, y }) < radius) return true;
    }
    [lastX, lastY] = [endX, endY];
  }
  return false;
}

/**
 * The distance to a box's outline, which is negative inside.
 * @param {Point} point
 * @param {number[]} box
 */
function beyond({ x, y }, [left, top, right, bottom]) {
  const [across, down] = [Math.max(left - x, x - right), Math.max(top - y, y - bottom)];
  return across > 0 && down > 0 ? Math.hypot(across, down) : Math.max(across, down);
}

/** @param {Stroke} eraser @param {Step} step */
function erases(eraser, step) {
  if (!isPrompt(step)) return false;
  const box = "box" in step ? step.box : [...step.point, ...step.point];
  return reaches(eraser, (point) => Math.abs(beyond(point, box)));
}

/** A box takes the place of any other, and a click of one on the same pixel. @param {Step} step */
const slotOf = (step) => ("box" in step ? "box" : "click" in step ? String(step.point) : step);

/**
 * The steps after a gesture, or null if it missed the photo.
 * @param {Step[]} steps
 * @param {Stroke} gesture
 * @param {Photo} photo
 */
export function stepsAfter(steps, gesture, photo) {
  if (selects(gesture.brush)) {
    const prompt = promptOf(gesture, photo);
    return prompt && [...steps.filter((step) => slotOf(step) !== slotOf(prompt)), prompt];
  }
  if (!reaches(gesture, (point) => beyond(point, [0, 0, photo.width, photo.height]))) return null;
  return [...steps.filter((step) => gesture.brush !== "erase" || !erases(gesture, step)), gesture];
}
