// Draws the strokes over the picture.

/** @import {Edit, Photo, Prompt, Stroke} from "./types.js" */
import { byId, contextOf, make, oncePerFrame } from "./dom.js";
import { Layer, arrivals } from "./layer.js";
import { isPrompt, promptOf, selects } from "./prompts.js";
import { lay } from "./sheets.js";
import { watchAll } from "./signal.js";
import { result, tool, view, watchPhoto, wetStroke, work } from "./state.js";
import { clipToPhoto, freshContext, viewport } from "./viewport.js";

const BRUSHES = ["keep", "remove", "soft"];
const MARKER_RADIUS = 8;

const canvas = byId("ink", HTMLCanvasElement);
const styles = getComputedStyle(canvas);
/** Each brush's share of each file of strokes, by its address. @type {Map<string, Layer>} */
const fileLayers = new Map();

/** @param {string} brush */
const brushColour = (brush) => styles.getPropertyValue(`--${brush}`);

/** Soft edge goes under the other strokes. @param {Pick<Stroke, "brush" | "replaces">} stroke */
function blendOf({ brush, replaces }) {
  if (brush === "erase") return "destination-out";
  return brush === "soft" && !replaces ? "destination-over" : "source-over";
}

/** @param {CanvasRenderingContext2D} context @param {Stroke} stroke */
function trace(context, stroke, colourOf = brushColour) {
  const { brush, radius, points } = stroke;
  context.globalCompositeOperation = blendOf(stroke);
  context.strokeStyle = context.fillStyle = colourOf(brush) || "#000";
  context.lineWidth = 2 * radius;
  context.lineCap = context.lineJoin = "round";
  context.beginPath();
  context.arc(points[0], points[1], radius, 0, 2 * Math.PI);
  context.fill();
  context.beginPath();
  for (let index = 0; index < points.length; index += 2)
    context.lineTo(points[index], points[index + 1]);
  context.stroke();
}

/** @param {CanvasRenderingContext2D} context @param {{photo: Photo, edit: Edit}} open */
function drawSteps(context, { photo, edit }, colourOf = brushColour) {
  for (const step of edit.steps) {
    if ("brush" in step) trace(context, step, colourOf);
    if (!("file" in step)) continue;
    for (const brush of BRUSHES) {
      const address = `photos/${photo.id}/strokes/${step.file.id}/${brush}`;
      const layer = fileLayers.get(address) ?? new Layer(photo, address);
      fileLayers.set(address, layer);
      lay(context, layer, { colour: colourOf(brush), blend: blendOf({ brush }) });
    }
  }
}

/**
 * Markers keep their size on screen.
 * @param {CanvasRenderingContext2D} context
 * @param {Prompt} prompt
 */
function mark(context, prompt) {
  const unit = 1 / viewport.value.scale;
  const outline = new Path2D();
  context.globalCompositeOperation = "source-over";
  if ("box" in prompt) {
    const [left, top, right, bottom] = prompt.box;
    outline.rect(left, top, right - left, bottom - top);
  } else {
    const [x, y] = prompt.point.map((place) => place + 0.5);
    outline.arc(x, y, MARKER_RADIUS * unit, 0, 2 * Math.PI);
    context.fillStyle = brushColour(prompt.click);
    context.fill(outline);
    context.fillStyle = "#000";
    context.fillRect(x - 4 * unit, y - unit, 8 * unit, 2 * unit);
    if (prompt.click === "keep") context.fillRect(x - unit, y - 4 * unit, 2 * unit, 8 * unit);
  }
  for (const [colour, width] of /** @type {const} */ ([
    ["#000", 3.5],
    ["#fff", 1.5],
  ])) {
    [context.strokeStyle, context.lineWidth] = [colour, width * unit];
    context.stroke(outline);
  }
}

function draw() {
  if (!work.value) return;
  const context = freshContext(canvas);
  clipToPhoto(context);
  drawSteps(context, work.value);
  const [{ photo, edit }, wet] = [work.value, wetStroke.value];
  if (wet && !selects(wet.brush)) trace(context, wet);
  const forming = wet && selects(wet.brush) && promptOf(wet, photo);
  for (const prompt of [...edit.steps.filter(isPrompt), ...(forming ? [forming] : [])])
    mark(context, prompt);
}

const redraw = oncePerFrame(draw);

/**
 * Draw the newest stretch of the stroke being painted, without redrawing the rest.
 * @param {Stroke} stroke
 */
export function drawTip(stroke) {
  if (selects(stroke.brush)) return redraw();
  trace(contextOf(canvas), { ...stroke, points: stroke.points.slice(-4) });
}

/**
 * The strokes as the PNG layer that the server exports, for when it cannot.
 * @param {{photo: Photo, edit: Edit}} open
 * @returns {Promise<Blob>}
 */
export function strokeLayer(open) {
  const { width, height } = open.photo;
  const context = contextOf(make("canvas", { width, height }));
  // With a channel for each brush, a blended pixel goes to the brush that has most of it.
  drawSteps(context, open, (brush) => ["#f00", "#0f0", "#00f"][BRUSHES.indexOf(brush)]);
  const image = context.getImageData(0, 0, width, height);
  const { data } = image;
  for (let at = 0; at < data.length; at += 4) {
    if (!data[at + 3]) continue;
    const [keep, remove, soft, alpha] = data.subarray(at, at + 4);
    data.fill(soft > Math.max(keep, remove) ? 128 : keep > remove ? 255 : 0, at, at + 3);
    data[at + 3] = alpha < 128 ? 0 : 255;
  }
  context.putImageData(image, 0, 0);
  return new Promise((resolve, reject) =>
    context.canvas.toBlob((blob) =>
      blob ? resolve(blob) : reject(new Error("This browser cannot draw so large a picture.")),
    ),
  );
}

export function startInk() {
  watchPhoto(() => fileLayers.clear());
  watchAll([work, wetStroke, viewport, arrivals], redraw);
  // Views for judging the result stay clean, except while painting or looking for what to erase.
  watchAll([view, tool, wetStroke, result], () => {
    const aiming = wetStroke.value || tool.value === "erase";
    canvas.hidden = !(["overlay", "unsure"].includes(view.value) || aiming || !result.value);
  });
}
