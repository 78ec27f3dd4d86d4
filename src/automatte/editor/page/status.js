// What the page says: the status line, its progress bar, and problems.

import { requestJson, wasCancelled } from "./api.js";
import { byId, onClick } from "./dom.js";

const problem = byId("problem", HTMLElement);
const nextStep = byId("next-step", HTMLElement);
const progress = byId("progress", HTMLProgressElement);

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {"waiting" | "working" | "done" | "failed"} state
 * @param {string} text
 */
export function showStatus(state, text, fraction = 0) {
  document.body.dataset.state = state;
  // What the user must do next is said on the photo, where they are looking.
  nextStep.hidden = state !== "waiting";
  nextStep.textContent = nextStep.hidden ? "" : text;
  byId("status", HTMLElement).textContent = nextStep.hidden ? capitalised(text) : "";
  progress.hidden = state !== "working";
  progress.value = fraction;
}

/** Say which file is being read, or with null, that none is. @param {string | null} name */
export function showOpening(name) {
  byId("opening", HTMLElement).hidden = name === null;
  byId("opening", HTMLElement).textContent = name && `Opening ${name}…`;
}

/** @param {unknown} error */
export function showProblem(error) {
  if (wasCancelled(error)) return;
  problem.hidden = false;
  byId("problem-text", HTMLElement).textContent = messageOf(error);
}

export function clearProblem() {
  problem.hidden = true;
}

async function followCompiling() {
  const { compiling } = await requestJson("compiling");
  byId("compiling", HTMLElement).hidden = !compiling;
  if (compiling !== false) setTimeout(followCompiling, 700);
}

export function startStatus() {
  onClick("problem-close", clearProblem);
  // Any action that fails and has no better place to say so says it here.
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    showProblem(event.reason);
  });
  followCompiling();
}
