// Draws the strokes over the picture.

/** @import {Stroke} from "./types.js" */
import { byId, contextOf, oncePerFrame } from "./dom.js";
import { Layer, arrivals } from "./layer.js";
import { lay } from "./sheets.js";
import { watchAll } from "./signal.js";
import { result, view, wetStroke, work } from "./state.js";
import { clipToPhoto, freshContext, viewport } from "./viewport.js";

const canvas = byId("ink", HTMLCanvasElement);
const styles = getComputedStyle(canvas);
/** The saved strokes that the edit starts from: one layer for each brush. */
let saved = { address: "", layers: /** @type {{brush: string, layer: Layer}[]} */ ([]) };

/** @param {string} brush */
const brushColour = (brush) => styles.getPropertyValue(`--${brush}`) || "#000";

/** @param {CanvasRenderingContext2D} context @param {Stroke} stroke */
function trace(context, { brush, radius, points }) {
  context.globalCompositeOperation = brush === "erase" ? "destination-out" : "source-over";
  context.strokeStyle = context.fillStyle = brushColour(brush);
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

/** @param {NonNullable<typeof work.value>} open */
function savedLayers({ photo, edit }) {
  if (!edit.start.strokes) return [];
  const address = `photos/${photo.id}/strokes/${edit.start.strokes.id}`;
  if (saved.address !== address) {
    const layers = ["keep", "remove", "soft"].map((brush) => ({
      brush,
      layer: new Layer(photo, `${address}/${brush}`),
    }));
    saved = { address, layers };
  }
  return saved.layers;
}

function draw() {
  if (!work.value) return;
  const context = freshContext(canvas);
  clipToPhoto(context);
  for (const { brush, layer } of savedLayers(work.value))
    lay(context, layer, { colour: brushColour(brush) });
  for (const stroke of work.value.edit.strokes) trace(context, stroke);
  if (wetStroke.value) trace(context, wetStroke.value);
}

/**
 * Draw the newest stretch of the stroke being painted, without redrawing the rest.
 * @param {Stroke} stroke
 */
export function drawTip(stroke) {
  trace(contextOf(canvas), { ...stroke, points: stroke.points.slice(-4) });
}

export function startInk() {
  watchAll([work, wetStroke, viewport, arrivals], oncePerFrame(draw));
  // Views for judging the result stay clean, except while painting.
  watchAll([view, wetStroke, result], () => {
    canvas.hidden = !(
      ["overlay", "unsure"].includes(view.value) ||
      wetStroke.value ||
      !result.value
    );
  });
}
