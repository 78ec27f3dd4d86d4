// Sends the user's files to the server.

import { requestJson } from "./api.js";
import { byId } from "./dom.js";

let limit = Infinity;

/** @param {number} bytes */
const megabytes = (bytes) => `${Math.ceil(bytes / 1e6)} MB`;

/** @param {string} path @param {File} file @param {AbortSignal} [signal] */
export function upload(path, file, signal) {
  // Browsers report a refusal in mid-upload as a lost connection, so the page checks first.
  if (file.size > limit) {
    throw new Error(
      `${file.name} is ${megabytes(file.size)}, and the editor takes up to ${megabytes(limit)}. Use “automatte cut” for it.`,
    );
  }
  return requestJson(`${path}?${new URLSearchParams({ name: file.name })}`, { body: file, signal });
}

/** @param {import("./types.js").Setup} setup */
export function startUploads({ uploadLimit }) {
  limit = uploadLimit;
  byId("upload-limit", HTMLElement).textContent =
    `You can paste one too. JPEG, PNG, TIFF, WebP, AVIF and more, up to ${megabytes(limit)}.`;
}
