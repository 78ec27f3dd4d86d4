// Layers are put together on a spare canvas, then laid on the one that is seen.

/** @import {Layer} from "./layer.js" */
import { make } from "./dom.js";
import { freshContext } from "./viewport.js";

const spare = make("canvas", {});

/**
 * Lay a layer on `context`, in its own colours or as a shape of one colour.
 * @param {CanvasRenderingContext2D} context
 * @param {Layer} layer
 * @param {{colour?: string, blend?: GlobalCompositeOperation}} options
 */
export function lay(context, layer, { colour, blend = "source-over" } = {}) {
  const sheet = freshContext(spare);
  layer.draw(sheet);
  if (colour) {
    sheet.resetTransform();
    sheet.globalCompositeOperation = "source-in";
    sheet.fillStyle = colour;
    sheet.fillRect(0, 0, spare.width, spare.height);
  }
  context.save();
  context.resetTransform();
  context.globalCompositeOperation = blend;
  context.drawImage(spare, 0, 0);
  context.restore();
}
