// The shapes that the page and the server share. Positions are in the upright photo's pixels.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{x: number, y: number, width: number, height: number}} Region */
/** @typedef {{id: string, name: string, width: number, height: number}} Photo */
/** @typedef {{id: string, name: string}} Upload */
/** @typedef {{brush: string, radius: number, points: number[]}} Stroke Points are x, y, x, y… */
/** @typedef {"strokes" | "mask" | "trimap"} HintKind */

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
 * @property {Stroke[]} strokes
 * @property {Partial<Record<HintKind, Upload>>} start
 * @property {Choice} choice
 */

/**
 * @typedef {{name: string, low: number, high: number, whole: boolean, meaning: string}} Parameter
 */
/**
 * @typedef {{name: string, title: string, grids: Record<string, number>, parameters: Parameter[]}}
 * Method
 */

/**
 * @typedef {object} Setup
 * @property {Photo | null} photo The one named on the command line.
 * @property {number} uploadLimit In bytes.
 * @property {Method[]} methods
 * @property {boolean} semantic
 * @property {Record<string, string[]>} formats The suffixes for each kind of export.
 */

export {};
