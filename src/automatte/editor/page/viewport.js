// Which part of the photo the stage shows. Stage positions are in CSS pixels.

/** @import {Point, Region} from "./types.js" */
import { byId, contextOf, onClick } from "./dom.js";
import { Signal, watchAll } from "./signal.js";
import { hover, watchPhoto, wetStroke, work } from "./state.js";

const MARGIN = 14;
const MOST_ZOOM = 32;
const ZOOM_STEP = 1.5;

export const stage = byId("stage", HTMLElement);
/** The photo's top left corner on the stage, and the CSS pixels that one of its pixels spans. */
export const viewport = new Signal({ x: 0, y: 0, scale: 1 });
let fitted = true;

const photoSize = () => work.value?.photo ?? { width: 1, height: 1 };
const stageSize = () => stage.getBoundingClientRect();

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const stageCentre = () => ({ x: stageSize().width / 2, y: stageSize().height / 2 });

/** @param {MouseEvent} event @returns {Point} */
export function onStage(event) {
  const { left, top } = stageSize();
  return { x: event.clientX - left, y: event.clientY - top };
}

/** @param {Point} point On the stage. @returns {Point} */
export function onPhoto(point) {
  const { x, y, scale } = viewport.value;
  return { x: (point.x - x) / scale, y: (point.y - y) / scale };
}

/** The whole pixels of the photo that are in view. @returns {Region} */
export function visibleRegion() {
  const photo = photoSize();
  const from = onPhoto({ x: 0, y: 0 });
  const to = onPhoto({ x: stageSize().width, y: stageSize().height });
  const x = clamp(Math.floor(from.x), 0, photo.width - 1);
  const y = clamp(Math.floor(from.y), 0, photo.height - 1);
  const width = clamp(Math.ceil(to.x) - x, 1, photo.width - x);
  return { x, y, width, height: clamp(Math.ceil(to.y) - y, 1, photo.height - y) };
}

/** Screen pixels for each of the photo's. */
export const magnification = () => viewport.value.scale * devicePixelRatio;

/** The scale at which the whole photo fits. */
export function fittingScale() {
  const [photo, { width, height }] = [photoSize(), stageSize()];
  const room = (/** @type {number} */ side) => Math.max(side - 2 * MARGIN, 1);
  return Math.min(room(width) / photo.width, room(height) / photo.height, MOST_ZOOM);
}

export function fit() {
  const [photo, centre, scale] = [photoSize(), stageCentre(), fittingScale()];
  fitted = true;
  viewport.set({
    x: centre.x - (photo.width * scale) / 2,
    y: centre.y - (photo.height * scale) / 2,
    scale,
  });
}

/**
 * The photo always reaches the middle of the stage, so it cannot be lost.
 * @param {typeof viewport.value} wanted
 */
function moveTo({ x, y, scale }) {
  const [photo, centre] = [photoSize(), stageCentre()];
  fitted = false;
  viewport.set({
    x: clamp(x, centre.x - photo.width * scale, centre.x),
    y: clamp(y, centre.y - photo.height * scale, centre.y),
    scale,
  });
}

/** @param {number} right @param {number} down */
export function panBy(right, down) {
  const { x, y, scale } = viewport.value;
  moveTo({ x: x + right, y: y + down, scale });
}

/** @param {number} factor */
export function zoomBy(factor, about = stageCentre()) {
  const fixed = onPhoto(about);
  const least = Math.min(fittingScale() / 2, 1 / devicePixelRatio);
  const scale = clamp(viewport.value.scale * factor, least, MOST_ZOOM);
  moveTo({ x: about.x - fixed.x * scale, y: about.y - fixed.y * scale, scale });
}

export const zoomIn = () => zoomBy(ZOOM_STEP);
export const zoomOut = () => zoomBy(1 / ZOOM_STEP);

/** One screen pixel for each of the photo's, and in line with them. */
export function zoomToActualPixels() {
  zoomBy(1 / magnification());
  const snapped = (/** @type {number} */ place) =>
    Math.round(place * devicePixelRatio) / devicePixelRatio;
  moveTo({
    x: snapped(viewport.value.x),
    y: snapped(viewport.value.y),
    scale: 1 / devicePixelRatio,
  });
}

/**
 * Clear a canvas that covers the stage, and set it up for drawing in the photo's coordinates.
 * @param {HTMLCanvasElement} canvas
 */
export function freshContext(canvas) {
  const [{ width, height }, { x, y, scale }] = [stageSize(), viewport.value];
  canvas.width = Math.max(1, Math.round(width * devicePixelRatio));
  canvas.height = Math.max(1, Math.round(height * devicePixelRatio));
  const context = contextOf(canvas);
  context.scale(canvas.width / width, canvas.height / height);
  context.transform(scale, 0, 0, scale, x, y);
  return context;
}

/**
 * Keep what is drawn next to the screen pixels that the photo wholly covers, so no fringe shows.
 * @param {CanvasRenderingContext2D} context
 */
export function clipToPhoto(context) {
  const transform = context.getTransform();
  const far = transform.transformPoint({ x: photoSize().width, y: photoSize().height });
  const [left, top] = [Math.ceil(transform.e), Math.ceil(transform.f)];
  context.resetTransform();
  context.rect(left, top, Math.floor(far.x) - left, Math.floor(far.y) - top);
  context.clip();
  context.setTransform(transform);
}

export function startViewport() {
  let owed = false;
  const refit = () => {
    owed = Boolean(wetStroke.value);
    if (owed) viewport.set({ ...viewport.value });
    else if (fitted) fit();
    else panBy(0, 0);
  };
  new ResizeObserver(() => {
    // A message may take room at any time. The photo must not move under the brush.
    if (!hover.value) return refit();
    owed = true;
    viewport.set({ ...viewport.value });
  }).observe(stage);
  watchAll([hover, wetStroke], () => owed && !hover.value && refit());
  // The user did this, or moved to another screen, which changes only the pixel ratio.
  addEventListener("resize", refit);
  watchPhoto(fit);
  onClick("zoom-in", zoomIn);
  onClick("zoom-out", zoomOut);
  onClick("zoom-fit", fit);
  onClick("zoom-level", zoomToActualPixels);
  viewport.watch(() => {
    byId("zoom-level", HTMLElement).textContent = `${Math.round(100 * magnification())}%`;
  });
}
