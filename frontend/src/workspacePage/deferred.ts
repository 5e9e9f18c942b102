/** The parts that the page fetches after its first view. */

import { deferred, preload } from "../workspace/deferred";

export const SensorDialog = deferred(() => import("../sensors/OpenDialog"));
export const CanvasDialog = deferred(() => import("../editor/CanvasDialog"));

export const preloadParts = () => preload(() => import("../sensors/SensorsPanel"));
