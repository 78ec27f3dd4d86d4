// What the modules share. Each watches the signals that concern it.

/** @import {Choice, Edit, Photo, Point, Stroke, Upload} from "./types.js" */
/** @import {Layer} from "./layer.js" */
import { Signal } from "./signal.js";

/** New at every load, so that not even a duplicated tab shares another's draft or result. */
export const TAB = crypto.randomUUID();

/** @type {Choice} */
export const AUTOMATIC = {
  method: "auto",
  grid: "default",
  criterion: "auto",
  pinned: {},
  semantic: false,
};
/** @type {Edit} */
export const BLANK = { steps: [], start: {}, choice: AUTOMATIC };

/**
 * The open photo and its edit, which change together.
 * @type {Signal<{photo: Photo, edit: Edit} | null>}
 */
export const work = new Signal(null);
/** The stroke being painted. @type {Signal<Stroke | null>} */
export const wetStroke = new Signal(null);
/** Where the brush is on the stage, if anywhere. @type {Signal<Point | null>} */
export const hover = new Signal(null);

/**
 * The matte on show. A preview has neither `cutout` nor `unsure`.
 * @type {Signal<{matte: Layer, cutout?: Layer, unsure?: Layer} | null>}
 */
export const result = new Signal(null);
/**
 * How the work on the present edit is going. Only when it is done is `result` the finished one.
 * @type {Signal<{state: "waiting" | "working" | "stopped" | "done" | "failed", text: string,
 * fraction?: number, action?: {label: string, run: () => void}}>}
 */
export const status = new Signal({ state: "stopped", text: "" });

/** Whether the pretrained models are installed and downloaded. @type {Signal<boolean>} */
export const modelsReady = new Signal(false);

export const tool = new Signal("keep");
/** What a plain click of the Select tool does. Alt does the other. */
export const selecting = new Signal("select");
/** The brush's diameter on screen, so that zooming in gives a finer brush. */
export const brushSize = new Signal(18);
/** @type {Signal<boolean>} */
export const spaceHeld = new Signal(false);

export const view = new Signal("overlay");
/**
 * The last view that had a colour or a picture behind the subject. A composite is exported on it.
 */
export const backdropView = new Signal("white");
export const backdropColour = new Signal("#5b8fb9");
/** @type {Signal<Upload & {bitmap: ImageBitmap} | null>} */
export const backdropPicture = new Signal(null);

/** Call `watcher` whenever another photo opens. @param {(photo: Photo) => void} watcher */
export function watchPhoto(watcher) {
  /** @type {Photo | undefined} */
  let seen;
  work.watch(() => {
    if (work.value && work.value.photo !== seen) watcher((seen = work.value.photo));
  });
}
