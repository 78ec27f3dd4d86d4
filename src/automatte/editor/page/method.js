// The method panel. It offers what the server lists, as `--method`, `--grid` and `--set` do.

/** @import {Choice, Method, Parameter, Setup} from "./types.js" */
import { bindPanel, byId, make, onClick } from "./dom.js";
import { change } from "./history.js";
import { Signal } from "./signal.js";
import { AUTOMATIC, work } from "./state.js";
import { capitalised } from "./status.js";

const form = byId("method", HTMLFormElement);
const name = byId("method-name", HTMLSelectElement);
const grid = byId("method-grid", HTMLSelectElement);
const criterion = byId("method-criterion", HTMLSelectElement);
const semantic = byId("method-semantic", HTMLInputElement);
const parameters = byId("parameters", HTMLElement);

/** @type {Method[]} */
let methods = [];
/** The method whose fields the panel holds. */
let built = "";

/** @param {string} wanted */
const methodNamed = (wanted) => methods.find((method) => method.name === wanted);

/** @param {Pick<Choice, "method">} choice */
export const describeChoice = (choice) => methodNamed(choice.method)?.title ?? "Automatic";

/** @param {Partial<Choice>} changes */
export const choose = (changes) => change(({ choice }) => ({ choice: { ...choice, ...changes } }));

/** @param {Parameter} parameter */
function field({ name, low, high, whole, meaning }) {
  const range = { min: String(low), max: String(high), step: whole ? "1" : "any" };
  const input = make("input", { type: "number", name, placeholder: "Search", ...range });
  return make("label", {}, name, input, make("small", {}, capitalised(meaning)));
}

/** @param {Method | undefined} method */
function build(method) {
  const grids = Object.entries(method?.grids ?? { default: 0 });
  grid.replaceChildren(
    ...grids.map(
      ([key, count]) =>
        new Option(`${key === "paper" ? "The paper’s grid" : "A short list"} (${count})`, key),
    ),
  );
  parameters.replaceChildren(...(method?.parameters ?? []).map(field));
  byId("grid-field", HTMLElement).hidden = !method;
  byId("method-note", HTMLElement).textContent = method
    ? "Parameters left empty are searched, and the judge picks the result."
    : "Combines several methods and tunes them to this photo.";
}

function show() {
  const choice = work.value?.edit.choice ?? AUTOMATIC;
  if (built !== choice.method) build(methodNamed((built = choice.method)));
  [name.value, grid.value, criterion.value] = [choice.method, choice.grid, choice.criterion];
  semantic.checked = choice.semantic;
  for (const input of parameters.querySelectorAll("input"))
    input.value = String(choice.pinned[input.name] ?? "");
  byId("method-reset", HTMLElement).hidden = JSON.stringify(choice) === JSON.stringify(AUTOMATIC);
}

/** @param {Event} event */
function read(event) {
  if (event.target === name) return choose({ method: name.value, grid: "default", pinned: {} });
  if (!form.reportValidity()) return;
  const filled = [...parameters.querySelectorAll("input")].filter((input) => input.value);
  const pinned = Object.fromEntries(filled.map((input) => [input.name, input.valueAsNumber]));
  choose({ grid: grid.value, criterion: criterion.value, semantic: semantic.checked, pinned });
}

/** @param {Setup} setup */
export function startMethod(setup) {
  methods = setup.methods;
  name.append(...methods.map((method) => new Option(method.title, method.name)));
  byId("semantic-field", HTMLElement).hidden = !setup.semantic;
  bindPanel("method", new Signal(false));
  form.addEventListener("change", read);
  form.addEventListener("submit", (event) => event.preventDefault());
  onClick("method-reset", () => choose(AUTOMATIC));
  work.watch(show);
}
