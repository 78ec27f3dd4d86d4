// Starts each part of the page. They talk through the signals in state.js.

import { startAlternatives } from "./alternatives.js";
import { requestJson } from "./api.js";
import { startBrush } from "./brush.js";
import { startDrafts } from "./drafts.js";
import { startExport } from "./export.js";
import { startHistory } from "./history.js";
import { startInk } from "./ink.js";
import { startKeys } from "./keys.js";
import { startMethod } from "./method.js";
import { startModels } from "./models.js";
import { startOpening } from "./opening.js";
import { startOutbox } from "./outbox.js";
import { startPicture } from "./picture.js";
import { startPointer } from "./pointer.js";
import { startSolver } from "./solver.js";
import { startStartMenu } from "./start.js";
import { startStatus } from "./status.js";
import { startUploads } from "./upload.js";
import { startViewport } from "./viewport.js";
import { startViews } from "./views.js";

async function start() {
  startStatus();
  /** @type {import("./types.js").Setup} */
  const setup = await requestJson("setup");
  startUploads(setup);
  startHistory();
  startViewport();
  startViews();
  startPicture();
  startInk();
  startBrush();
  startPointer();
  startKeys();
  startMethod(setup);
  startOutbox();
  startDrafts();
  startSolver();
  startStartMenu();
  startAlternatives();
  startExport(setup);
  await startModels();
  await startOpening(setup);
}

start();
