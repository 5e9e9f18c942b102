/** What the tabs of the side panel may use of the workspace. */

export { flush, reload } from "./autosave";
export type { HeaderItem, Panel } from "./extensions";
export { edit } from "./history";
export { questionOf, setBaseline, setFinding, setQuestion } from "./question";
export {
  highlight,
  openTab,
  requestSolve,
  takeSolveRequest,
  useWorkspace,
} from "./store";
