// Draws the photo and the result, in the chosen view.

/** @import {Photo} from "./types.js" */
import { byId, contextOf, make, oncePerFrame } from "./dom.js";
import { Layer, arrivals } from "./layer.js";
import { lay } from "./sheets.js";
import { watchAll } from "./signal.js";
import {
  backdropColour,
  backdropPicture,
  result,
  status,
  view,
  watchPhoto,
  work,
} from "./state.js";
import { clipToPhoto, freshContext, viewport } from "./viewport.js";
import { colourOf, showsCutout } from "./views.js";

const VEIL = "rgb(38 34 84 / 74%)";
const CHECK_SIDE = 10;

const canvas = byId("picture", HTMLCanvasElement);
/** @type {Layer} */
let photoLayer;

/**
 * The layer of a finished result that the present view shows.
 * @param {NonNullable<typeof result.value>} layers
 */
export function layerInView({ matte, cutout, unsure }) {
  return (view.value === "unsure" ? unsure : showsCutout(view.value) && cutout) || matte;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string | CanvasPattern} style
 * @param {GlobalCompositeOperation} blend
 */
function flood(context, style, blend = "source-over") {
  context.save();
  context.resetTransform();
  context.globalCompositeOperation = blend;
  context.fillStyle = style;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.restore();
}

function checkerboard() {
  const side = Math.round(CHECK_SIDE * devicePixelRatio);
  const tile = contextOf(make("canvas", { width: 2 * side, height: 2 * side }));
  tile.fillStyle = "#d9d9d9";
  tile.fillRect(0, 0, 2 * side, 2 * side);
  tile.fillStyle = "#b4b4b4";
  tile.fillRect(0, 0, side, side);
  tile.fillRect(side, side, side, side);
  return /** @type {CanvasPattern} */ (tile.createPattern(tile.canvas, "repeat"));
}

function hatching() {
  const side = Math.round(CHECK_SIDE * devicePixelRatio);
  const tile = contextOf(make("canvas", { width: 1, height: side }));
  tile.fillStyle = "rgb(255 255 255 / 35%)";
  tile.fillRect(0, 0, 1, side / 3);
  const pattern = /** @type {CanvasPattern} */ (tile.createPattern(tile.canvas, "repeat"));
  pattern.setTransform(new DOMMatrix().rotate(-45));
  return pattern;
}

/**
 * Fill in behind what is drawn. A picture covers the photo and is centred, as in the export.
 * @param {CanvasRenderingContext2D} context
 * @param {Photo} photo
 */
function drawBackdrop(context, photo) {
  context.globalCompositeOperation = "destination-over";
  const bitmap = view.value === "picture" && backdropPicture.value?.bitmap;
  if (bitmap) {
    const scale = Math.max(photo.width / bitmap.width, photo.height / bitmap.height);
    const [width, height] = [bitmap.width * scale, bitmap.height * scale];
    context.drawImage(
      bitmap,
      (photo.width - width) / 2,
      (photo.height - height) / 2,
      width,
      height,
    );
  }
  // An exported composite is opaque: a picture with transparency lies on white.
  flood(context, bitmap ? "#fff" : (colourOf(view.value) ?? checkerboard()), "destination-over");
}

/** The layer that says where the present edit's result is unsure, once there is one. */
function unsureLayer() {
  const layer = result.value?.unsure;
  return status.value.state === "done" && layer?.ready ? layer : undefined;
}

/** @param {CanvasRenderingContext2D} context */
function drawUnsure(context) {
  const layer = unsureLayer();
  lay(context, photoLayer);
  flood(context, "#000", "saturation");
  flood(context, "rgb(0 0 0 / 35%)");
  if (layer) lay(context, layer, { colour: getComputedStyle(canvas).getPropertyValue("--unsure") });
  // With nothing orange, the photo alone would pass for certainty.
  else flood(context, hatching());
}

function draw() {
  if (!work.value) return;
  const context = freshContext(canvas);
  clipToPhoto(context);
  const layers = result.value;
  if (layers) for (const layer of [layers.matte, layerInView(layers)]) layer.load();
  byId("legend", HTMLElement).hidden = view.value !== "unsure";
  byId("legend-scale", HTMLElement).hidden = !unsureLayer();
  byId("legend-pending", HTMLElement).hidden = Boolean(unsureLayer());
  if (view.value === "unsure") {
    drawUnsure(context);
  } else if (!layers?.matte.ready) {
    lay(context, photoLayer);
  } else if (view.value === "overlay") {
    flood(context, VEIL);
    lay(context, layers.matte, { blend: "destination-out" });
    lay(context, photoLayer, { blend: "destination-over" });
  } else if (view.value === "matte") {
    flood(context, "#000");
    lay(context, layers.matte);
  } else if (layers.cutout?.ready) {
    lay(context, layers.cutout);
  } else {
    // Until the subject's own colours arrive, the photo's stand in.
    lay(context, photoLayer);
    lay(context, layers.matte, { blend: "destination-in" });
  }
  drawBackdrop(context, work.value.photo);
}

export function startPicture() {
  watchPhoto((photo) => (photoLayer = new Layer(photo, `photos/${photo.id}/picture`)));
  const redraw = oncePerFrame(draw);
  watchAll([result, view, viewport, arrivals, backdropColour, backdropPicture], redraw);
  status.watch(() => view.value === "unsure" && redraw());
}
