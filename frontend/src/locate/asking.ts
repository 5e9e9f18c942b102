import { useState } from "react";
import type { Search, useMove } from "./searches";

export type Asking = ReturnType<typeof useAsking>;

/** What the list of clusters and the picture share: the one pointed at, and the answer so far. */
export function useAsking(search: Search, move: ReturnType<typeof useMove>, simulating: boolean) {
  const { query, clusters, summary } = search.state;
  const [pointed, point] = useState<number>();
  const [goOn, setGoOn] = useState(false);
  const [ticks, setTicks] = useState({ query, indexes: [] as number[] });
  const ticked = ticks.query === query ? ticks.indexes : [];
  const yesOrNo = search.options.response !== "choice";
  const finished = summary.done && !goOn;
  const locked = search.role === "viewer" || simulating;
  const send = (answer: number[]) => locked || move.isPending || move.mutate(answer);
  return {
    clusters: finished ? [] : clusters,
    finished,
    goOn: () => setGoOn(true),
    locked,
    yesOrNo,
    pointed,
    point,
    ticked,
    send,
    /** Chooses a cluster, or ticks it if each says yes or no. */
    pick(index: number) {
      if (locked) return;
      if (yesOrNo) {
        const others = ticked.filter((each) => each !== index);
        setTicks({ query, indexes: ticked.includes(index) ? others : [...others, index] });
      } else {
        send([index]);
      }
    },
  };
}
