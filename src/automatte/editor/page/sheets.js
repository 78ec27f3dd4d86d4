// Layers are put together on a spare canvas, then laid on the one that is seen.

/** @import {Layer} from "./layer.js" */
import { contextOf, make } from "./dom.js";

const spare = make("canvas", {});

/**
 * Lay a layer on `context`, in its own colours or as a shape of one colour.
 * @param {CanvasRenderingContext2D} context
 * @param {Layer} layer
 * @param {{colour?: string, blend?: GlobalCompositeOperation}} options
 */
export function lay(context, layer, { colour, blend = "source-over" } = {}) {
  [spare.width, spare.height] = [context.canvas.width, context.canvas.height];
  const sheet = contextOf(spare);
  sheet.setTransform(context.getTransform());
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
