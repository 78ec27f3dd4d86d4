// What the page says: the status line, its progress bar, and problems.

import { Refusal, connected, requestJson, wasCancelled } from "./api.js";
import { byId, onClick } from "./dom.js";
import { saveFailure } from "./outbox.js";
import { watchAll } from "./signal.js";
import { status, work } from "./state.js";

/**
 * Each source's present problem. It goes when that source next succeeds.
 * @type {Map<string, {message: string, dismissed: boolean}>}
 */
const problems = new Map();

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** Show an element with this text, or with none hide it. @param {string} id @param {string} text */
export function say(id, text, box = id) {
  byId(box, HTMLElement).hidden = !text;
  // A screen reader repeats text that is set again.
  if (byId(id, HTMLElement).textContent !== text) byId(id, HTMLElement).textContent = text;
}

function drawStatus() {
  const { state, text, fraction = 0, action } = status.value;
  document.body.dataset.state = state;
  // What the user must do next is said on the photo, where they are looking.
  say("next-step", state === "waiting" ? text : "");
  byId("status", HTMLElement).textContent = state === "waiting" ? "" : capitalised(text);
  say("status-action", action?.label ?? "");
  Object.assign(byId("progress", HTMLProgressElement), {
    hidden: state !== "working",
    value: fraction,
  });
}

/** Say which file is being read, or with null, that none is. @param {string | null} name */
export const showOpening = (name) => say("opening", name === null ? "" : `Opening ${name}…`);

function drawProblems() {
  const shown = [...problems.values()].filter(({ dismissed }) => !dismissed);
  say("problem-text", [...new Set(shown.map(({ message }) => message))].join("\n"), "problem");
}

/** @param {unknown} error @param {string} source By default, the last thing that the user did. */
export function showProblem(error, source = "action") {
  // That the editor has stopped has a notice of its own.
  if (wasCancelled(error) || (error instanceof Refusal && error.reason === "stopped")) return;
  const message = messageOf(error);
  if (source === "action" || problems.get(source)?.message !== message)
    problems.set(source, { message, dismissed: false });
  drawProblems();
}

export function clearProblem(source = "action") {
  if (problems.delete(source)) drawProblems();
}

function dismissProblems() {
  for (const problem of problems.values()) problem.dismissed = true;
  drawProblems();
}

function describeSaving() {
  const failure = saveFailure.value;
  if (connected.value)
    return failure ? `Your latest strokes are not saved. ${messageOf(failure)}` : "";
  const restart = "Run “automatte edit” again and open the address that it prints";
  return failure
    ? `The editor has stopped, and your latest strokes are not saved. ${restart}. Until they show there, keep this page open or download them.`
    : `The editor has stopped. ${work.value ? "Your strokes are saved. " : ""}${restart}.`;
}

async function followCompiling() {
  byId("compiling", HTMLElement).hidden = true;
  const { compiling } = await requestJson("compiling");
  byId("compiling", HTMLElement).hidden = !compiling;
  if (compiling !== false) setTimeout(followCompiling, 700);
}

export function startStatus() {
  status.watch(drawStatus);
  onClick("status-action", () => status.value.action?.run());
  onClick("problem-close", dismissProblems);
  watchAll([connected, saveFailure], () => {
    say("unsaved-text", describeSaving(), "unsaved");
    byId("rescue", HTMLElement).hidden = !saveFailure.value;
  });
  // Any action that fails and has no better place to say so says it here.
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    showProblem(event.reason);
  });
  followCompiling();
}
