// The view switcher, and the colour or picture behind the subject.

import { requestBitmap } from "./api.js";
import { bindRadios, byId, onClick, pickFile } from "./dom.js";
import { upload } from "./upload.js";
import { backdropColour, backdropPicture, backdropView, view } from "./state.js";

const BACKDROP_SIDE = 2560;

export const VIEWS = [...byId("views", HTMLElement).querySelectorAll("input")].map(
  (radio) => radio.value,
);

/** The plain colour behind the subject in a view, if it has one. @param {string} name */
export function colourOf(name) {
  return { black: "#000000", white: "#ffffff", colour: backdropColour.value }[name];
}

/** @param {string} name */
export const showsCutout = (name) => !["overlay", "matte", "unsure"].includes(name);

/** @param {File} file */
async function useBackdrop(file) {
  const { id, name, width, height } = await upload("photos", file);
  const bitmap = await requestBitmap(
    `photos/${id}/picture?region=0,0,${width},${height}&side=${BACKDROP_SIDE}`,
  );
  backdropPicture.set({ id, name, bitmap });
  backdropView.set("picture");
}

export function startViews() {
  const colour = byId("colour", HTMLInputElement);
  colour.value = backdropColour.value;
  colour.addEventListener("input", () => backdropColour.set(colour.value));
  onClick("choose-backdrop", () => pickFile(useBackdrop));
  bindRadios("views", view);
  view.watch(() => {
    colour.hidden = view.value !== "colour";
    byId("choose-backdrop", HTMLElement).hidden = view.value !== "picture";
    if (colourOf(view.value) || (view.value === "picture" && backdropPicture.value))
      backdropView.set(view.value);
  });
}
