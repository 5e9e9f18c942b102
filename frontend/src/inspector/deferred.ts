import { deferred } from "../workspace/deferred";

export const NodeDetails = deferred(() => import("./NodeDetails"));
