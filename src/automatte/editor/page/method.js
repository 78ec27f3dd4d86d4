// The method panel. It offers what the server lists, as `--method`, `--grid` and `--set` do, and
// only ever shows the settings that are in use.

/** @import {Choice, Parameter, Setup} from "./types.js" */
import { Turns, requestJson } from "./api.js";
import { choose, methods, searches, softObjection } from "./choice.js";
import { bindPanel, byId, make, onClick } from "./dom.js";
import { usable, wantsModels } from "./models.js";
import { isPrompt } from "./prompts.js";
import { watchAll } from "./signal.js";
import { AUTOMATIC, BLANK, modelsReady, work } from "./state.js";
import { capitalised, messageOf, say } from "./status.js";

const form = byId("method", HTMLFormElement);
const name = byId("method-name", HTMLSelectElement);
const grid = byId("method-grid", HTMLSelectElement);
const criterion = byId("method-criterion", HTMLSelectElement);
const semantic = byId("method-semantic", HTMLInputElement);
const parameters = byId("parameters", HTMLElement);
const turns = new Turns();

/** The method whose fields the panel holds. */
let built = "";
/** The choice that the panel shows. @type {Choice | undefined} */
let shown;

const currentEdit = () => work.value?.edit ?? BLANK;

/** @param {Choice} choice */
const allPinned = ({ method, pinned }) =>
  Boolean(methods.get(method)?.parameters.every(({ name }) => name in pinned));

/** @param {Parameter} parameter */
function field({ name, low, high, whole, meaning }) {
  const range = { min: String(low), max: String(high), step: whole ? "1" : "any" };
  const input = make("input", { type: "number", name, placeholder: "Search", ...range });
  return make("label", {}, name, input, make("small", {}, capitalised(meaning)));
}

/**
 * The grids, each with the number of settings that choosing it would try.
 * @param {Choice} choice
 */
function gridOptions(choice) {
  const pinned = allPinned(choice) ? {} : choice.pinned;
  return Object.entries(methods.get(choice.method)?.grids ?? {}).map(([key, settings]) => {
    const { size } = new Set(settings.map((each) => JSON.stringify({ ...each, ...pinned })));
    return new Option(`${key === "paper" ? "The paper’s grid" : "A short list"} (${size})`, key);
  });
}

/** @param {Choice} choice */
function describe(choice) {
  if (allPinned(choice)) return "One setting runs, so there is nothing to judge.";
  if (choice.method !== "auto")
    return "Parameters left empty are searched, and the judge picks the result.";
  return searches(choice)
    ? "Searches every method’s short list, and the judge picks the result."
    : "Fuses a network and a solve, wherever each does better.";
}

/** @param {Choice} choice */
function showFields(choice) {
  shown = choice;
  if (built !== choice.method) {
    built = choice.method;
    parameters.replaceChildren(...(methods.get(built)?.parameters ?? []).map(field));
  }
  const single = allPinned(choice);
  grid.replaceChildren(...gridOptions(choice));
  if (single) grid.prepend(new Option("None: all are pinned (1)", ""));
  [name.value, grid.value] = [choice.method, single ? "" : choice.grid];
  [criterion.value, criterion.disabled] = [choice.criterion, single];
  for (const input of parameters.querySelectorAll("input"))
    input.value = String(choice.pinned[input.name] ?? "");
  byId("grid-field", HTMLElement).hidden = choice.method === "auto";
  byId("method-reset", HTMLElement).hidden = !searches(choice);
  say("method-problem", "");
}

function show() {
  const edit = currentEdit();
  if (edit.choice !== shown) showFields(edit.choice);
  say("method-note", `${describe(edit.choice)} ${softObjection(edit)}`);
  const reason = modelsReady.value
    ? edit.steps.some(isPrompt) && "On, because clicks and boxes use the models."
    : "Off until you have the models. Choose Select to see how to get them.";
  [semantic.checked, semantic.disabled] = [wantsModels(usable(edit)), Boolean(reason)];
  say("semantic-reason", reason || "");
}

/** Use the typed parameters if the library takes them, and otherwise put the old ones back. */
async function pin() {
  const [signal, before] = [turns.next(), currentEdit().choice];
  const inputs = [...parameters.querySelectorAll("input")];
  const filled = inputs.filter((input) => input.value);
  const pinned = Object.fromEntries(filled.map((input) => [input.name, input.valueAsNumber]));
  try {
    const garbled = inputs.find((input) => input.validity.badInput);
    if (garbled) throw new Error(`${garbled.name} takes a number.`);
    await requestJson("choices", { body: { ...before, pinned }, signal });
    if (currentEdit().choice.method === before.method) choose({ pinned });
  } catch (error) {
    if (signal.aborted) return;
    showFields(currentEdit().choice);
    say("method-problem", `Not changed. ${messageOf(error)}`);
    byId("method-problem", HTMLElement).scrollIntoView({ block: "nearest" });
  }
}

/** @param {Setup} setup */
export function startMethod(setup) {
  for (const method of setup.methods) methods.set(method.name, method);
  name.append(...setup.methods.map((method) => new Option(method.title, method.name)));
  bindPanel("method");
  name.onchange = () => choose({ method: name.value, grid: "default", pinned: {} });
  grid.onchange = () =>
    choose({ grid: grid.value, ...(allPinned(currentEdit().choice) && { pinned: {} }) });
  criterion.onchange = () => choose({ criterion: criterion.value });
  semantic.onchange = () => choose({ semantic: semantic.checked });
  parameters.onchange = pin;
  form.onsubmit = (event) => event.preventDefault();
  onClick("method-reset", () => choose({ ...AUTOMATIC, semantic: currentEdit().choice.semantic }));
  watchAll([work, modelsReady], show);
}
