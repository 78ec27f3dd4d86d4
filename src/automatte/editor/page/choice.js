// What a choice of method means: its name, and which tools it takes notice of.

/** @import {Choice, Edit, Method, Setting} from "./types.js" */
import { change } from "./history.js";
import { usable, wantsModels } from "./models.js";

/** Filled from the server's list when the page starts. @type {Map<string, Method>} */
export const methods = new Map();

/** @param {string} name */
export const titleOf = (name) => methods.get(name)?.title ?? "Automatic";

/** @param {number} value */
function short(value) {
  const rounded = Number(value.toPrecision(3));
  return rounded && rounded < 0.001 ? rounded.toExponential() : String(rounded);
}

/** @param {Setting} setting */
export const describeParameters = ({ pinned }) =>
  Object.entries(pinned).map(([name, value]) => `${name} ${short(value)}`);

/** @param {Partial<Choice>} changes */
export const choose = (changes) => change(({ choice }) => ({ choice: { ...choice, ...changes } }));

/** Whether published methods run in place of the default. @param {Choice} choice */
export const searches = ({ method, criterion }) => method !== "auto" || criterion !== "auto";

/** Why Soft edge would do nothing, if so. @param {Edit} edit */
export function softObjection(edit) {
  return searches(edit.choice) && !Object.keys(edit.start).length && !wantsModels(usable(edit))
    ? "Soft edge is off: with this method, every pixel that you have not painted may be soft already."
    : "";
}
