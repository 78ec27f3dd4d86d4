// Sends the user's files to the server.

import { requestJson } from "./api.js";
import { byId } from "./dom.js";
import { clearProblem } from "./status.js";

let limit = Infinity;

/** @param {number} bytes */
const megabytes = (bytes) => `${Math.ceil(bytes / 1e6)} MB`;

/** @param {string} path @param {File} file @param {AbortSignal} [signal] */
export async function upload(path, file, signal) {
  clearProblem();
  // Browsers report a refusal in mid-upload as a lost connection, so the page checks first.
  if (file.size > limit) {
    throw new Error(
      `${file.name} is ${megabytes(file.size)}, and the editor takes up to ${megabytes(limit)}. Use “automatte cut” for it.`,
    );
  }
  // Likewise a file that the browser cannot read.
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => Promise.reject(new Error(`Cannot read ${file.name}. Has it been moved?`)));
  return requestJson(`${path}?${new URLSearchParams({ name: file.name })}`, { body: file, signal });
}

/** @param {import("./types.js").Setup} setup */
export function startUploads({ uploadLimit }) {
  limit = uploadLimit;
  byId("upload-limit", HTMLElement).textContent =
    `You can paste one too. JPEG, PNG, TIFF, WebP, AVIF and more, up to ${megabytes(limit)}.`;
}
