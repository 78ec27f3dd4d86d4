// Typed access to the page. Text only ever goes in as text.

import { Signal } from "./signal.js";

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new TypeError(`#${id} is not a ${type.name}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/** @param {string} id @param {() => unknown} action */
export function onClick(id, action) {
  byId(id, HTMLElement).addEventListener("click", () => action());
}

/**
 * Keep the radio buttons inside an element and a signal in step.
 * @param {string} id
 * @param {Signal<string>} signal
 */
export function bindRadios(id, signal) {
  for (const radio of byId(id, HTMLElement).querySelectorAll("input")) {
    radio.addEventListener("change", () => signal.set(radio.value));
    signal.watch(() => (radio.checked = radio.value === signal.value));
  }
}

/** Where two panels would leave no room for the photo. */
const cramped = matchMedia("(width < 760px), (height < 500px)");
/** @type {Signal<boolean>[]} */
const panels = [];

/**
 * Make the button `#<id>-toggle` show and hide the panel `#<id>`, and return whether it is open.
 * @param {string} id
 */
export function bindPanel(id) {
  const open = new Signal(/** @type {boolean} */ (false));
  panels.push(open);
  onClick(`${id}-toggle`, () => {
    for (const other of panels) if (other !== open && cramped.matches) other.set(false);
    open.set(!open.value);
  });
  open.watch(() => {
    byId(id, HTMLElement).hidden = !open.value;
    byId(`${id}-toggle`, HTMLElement).ariaExpanded = String(open.value);
  });
  return open;
}

/** @param {(file: File) => unknown} use Called unless the user cancels. */
export function pickFile(use) {
  const input = make("input", { type: "file" });
  input.addEventListener("change", () => input.files?.[0] && use(input.files[0]));
  input.click();
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** Return a function that has `draw` run once before the next frame. @param {() => void} draw */
export function oncePerFrame(draw) {
  let request = 0;
  return () => {
    cancelAnimationFrame(request);
    request = requestAnimationFrame(draw);
  };
}
