/** Parts that the first view does not show. They load after it, while the server is still there. */

import { type ComponentType, lazy, useState } from "react";

const PAUSE_MS = 1500;

type Loader = () => Promise<unknown>;

const loaders: Loader[] = [];

/** Like `lazy`, which would hold even loaded code back for a moment, and miss the next keys. */
export function deferred<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
) {
  let Latest: ComponentType<Props> = lazy(load);
  loaders.push(async () => {
    Latest = (await load()).default;
  });
  // biome-ignore lint/correctness/noComponentHookFactories: like `lazy`, it is called once a part
  return function Deferred(props: Props) {
    const [Part] = useState(() => Latest);
    return <Part {...props} />;
  };
}

/**
 * Fetch them all, and the `others`, at the first sign of the user or after a pause. Gives the way to
 * call that off.
 */
export function preload(...others: Loader[]): () => void {
  const waiting = new AbortController();
  const timer = setTimeout(fetchAll, PAUSE_MS);
  function callOff() {
    clearTimeout(timer);
    waiting.abort();
  }
  function fetchAll() {
    callOff();
    // A part that fails to load says so when it is asked for.
    void Promise.allSettled([...others, ...loaders].map((load) => load()));
  }
  for (const type of ["pointermove", "keydown"])
    addEventListener(type, fetchAll, { signal: waiting.signal });
  return callOff;
}
