// The shapes that the page and the server share. Positions are in the upright photo's pixels.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{x: number, y: number, width: number, height: number}} Region */
/** @typedef {{id: string, name: string, width: number, height: number}} Photo */
/** @typedef {{id: string, name: string}} Upload */
/** @typedef {"strokes" | "mask" | "trimap"} HintKind */

/**
 * @typedef {object} Stroke
 * @property {string} brush
 * @property {number} radius
 * @property {number[]} points As x, y, x, y…
 * @property {boolean} [replaces] A soft stroke that covers other strokes, as in a version 1 draft.
 */
/** @typedef {{click: "keep" | "remove", point: number[]} | {box: number[]}} Prompt */
/** @typedef {Stroke | Prompt | {file: Upload}} Step */
/** @typedef {{method: string, pinned: Record<string, number>}} Setting */

/**
 * @typedef {object} Choice What the method panel holds.
 * @property {string} method
 * @property {string} grid
 * @property {string} criterion
 * @property {Record<string, number>} pinned
 * @property {boolean} semantic
 */

/**
 * @typedef {object} Edit All that decides the matte. A change makes a new one.
 * @property {Step[]} steps In the order in which they were made.
 * @property {{mask?: Upload, trimap?: Upload}} start
 * @property {Choice} choice
 */

/**
 * @typedef {{name: string, low: number, high: number, whole: boolean, meaning: string}} Parameter
 */
/**
 * @typedef {object} Method
 * @property {string} name
 * @property {string} title
 * @property {Record<string, Setting["pinned"][]>} grids
 * @property {Parameter[]} parameters
 */

/** @typedef {{installed: boolean, missing: string[], megabytes: number | null}} Models */

/**
 * @typedef {object} Setup
 * @property {Photo | null} photo The one named on the command line.
 * @property {number} uploadLimit In bytes.
 * @property {Method[]} methods
 * @property {Record<string, string[]>} formats The suffixes for each kind of export.
 * @property {string[]} lossy The suffixes that take a quality.
 */

export {};
