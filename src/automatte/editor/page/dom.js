// Typed access to the page. Text only ever goes in as text.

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
 * @param {import("./signal.js").Signal<string>} signal
 */
export function bindRadios(id, signal) {
  for (const radio of byId(id, HTMLElement).querySelectorAll("input")) {
    radio.addEventListener("change", () => signal.set(radio.value));
    signal.watch(() => (radio.checked = radio.value === signal.value));
  }
}

/**
 * Make the button `#<id>-toggle` show and hide the panel `#<id>`.
 * @param {string} id
 * @param {import("./signal.js").Signal<boolean>} open
 */
export function bindPanel(id, open) {
  onClick(`${id}-toggle`, () => open.set(!open.value));
  open.watch(() => {
    byId(id, HTMLElement).hidden = !open.value;
    byId(`${id}-toggle`, HTMLElement).ariaExpanded = String(open.value);
  });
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
