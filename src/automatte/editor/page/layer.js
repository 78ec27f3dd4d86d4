// A picture that covers the photo, fetched only at the resolution that the screen can show.

/** @import {Photo, Region} from "./types.js" */
import { Refusal, Turns, requestBitmap, wasCancelled } from "./api.js";
import { Signal } from "./signal.js";
import { clearProblem, showProblem } from "./status.js";
import { fittingScale, magnification, visibleRegion } from "./viewport.js";

const SETTLE_MS = 80;
const RETRY_MS = 1000;
const LONGEST_SIDE = 4096;
/** Enlarging a patch by less than this does not show. */
const SLACK = 1.1;

/** Counts the patches that have arrived, so that canvases know to draw again. */
export const arrivals = new Signal(0);

/**
 * @typedef {{region: Region, density: number, bitmap: ImageBitmap}} Patch Density is its pixels
 * for each of the photo's.
 */

/** @param {Patch | undefined} patch @param {Region} wanted @param {number} density */
function serves(patch, wanted, density) {
  if (!patch || patch.density * SLACK < density) return false;
  const { x, y, width, height } = patch.region;
  return (
    x <= wanted.x &&
    y <= wanted.y &&
    x + width >= wanted.x + wanted.width &&
    y + height >= wanted.y + wanted.height
  );
}

export class Layer {
  /** @type {Patch | undefined} */
  #overview;
  /** @type {Patch | undefined} The part in view, when zoomed in past the overview. */
  #detail;
  /** @type {Promise<void> | undefined} */
  #loading;
  #timer = 0;
  #failures = 0;
  #turns = new Turns();

  /**
   * @param {Photo} photo
   * @param {string | ImageBitmap} source An address that takes a region, or the one picture there
   * is.
   * @param {{stale?: AbortSignal, onGone?: () => void}} options `onGone` is called if the server
   * has let the picture go.
   */
  constructor(photo, source, { stale, onGone } = {}) {
    this.whole = { x: 0, y: 0, width: photo.width, height: photo.height };
    this.source = source;
    this.stale = stale;
    this.onGone = onGone;
    if (source instanceof ImageBitmap)
      this.#overview = { region: this.whole, density: Infinity, bitmap: source };
  }

  get ready() {
    return Boolean(this.#overview);
  }

  /** Fetch what the present view needs, once. */
  load() {
    this.#loading ??= (async () => {
      this.#overview ??= await this.#fetch(
        this.whole,
        Math.min(1, fittingScale() * devicePixelRatio),
        this.stale,
      );
      await this.#sharpen();
      arrivals.set(arrivals.value + 1);
    })();
    return this.#loading;
  }

  /**
   * Draw what has arrived onto an empty canvas, and ask for what is missing.
   * @param {CanvasRenderingContext2D} context
   */
  draw(context) {
    this.load();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#sharpen(), SETTLE_MS);
    for (const patch of [this.#overview, this.#detail]) {
      if (!patch) continue;
      const { x, y, width, height } = patch.region;
      // Far in, real pixels are shown as squares, as in other photo editors.
      context.imageSmoothingEnabled = patch.density !== 1 || magnification() < 4;
      context.imageSmoothingQuality = "medium";
      context.clearRect(x, y, width, height);
      context.drawImage(patch.bitmap, x, y, width, height);
    }
  }

  async #sharpen() {
    const [region, density] = [visibleRegion(), Math.min(1, magnification())];
    if (!this.#overview || serves(this.#detail, region, density)) return;
    if (serves(this.#overview, region, density)) {
      this.#detail = undefined;
      return;
    }
    const detail = await this.#fetch(region, density, this.#turns.next());
    if (!detail) return;
    this.#detail = detail;
    arrivals.set(arrivals.value + 1);
  }

  /** @param {Region} region @param {number} density @param {AbortSignal} [signal] */
  async #fetch(region, density, signal) {
    const { x, y, width, height } = region;
    const side = Math.min(Math.ceil(Math.max(width, height) * density), LONGEST_SIDE);
    try {
      const bitmap = await requestBitmap(
        `${this.source}?region=${[x, y, width, height]}&side=${side}`,
        { signal },
      );
      this.#failures = 0;
      clearProblem("picture");
      return { region, density, bitmap };
    } catch (error) {
      if (error instanceof Refusal && error.reason === "gone" && this.onGone) this.onGone();
      else if (!wasCancelled(error)) this.#retry(error);
    }
  }

  /**
   * Have the canvases draw again soon, which asks again if this layer is still in use.
   * @param {unknown} error
   */
  #retry(error) {
    if (this.#failures++) showProblem(error, "picture");
    setTimeout(() => {
      this.#loading = undefined;
      arrivals.set(arrivals.value + 1);
    }, RETRY_MS);
  }
}
