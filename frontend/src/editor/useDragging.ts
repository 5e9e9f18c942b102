import { useWindowEvent } from "@mantine/hooks";
import { useMemo, useRef, useState } from "react";
import { copy, paste } from "../document/fragment";
import { type Selection, shift } from "../document/selection";
import type { Diagram, Position } from "../document/types";
import { ORIGIN } from "../drawing/geometry";
import { edit } from "../workspace/history";
import { duplicate } from "./actions";
import { type FlowNode, selectionOf } from "./flowNodes";

/** A click that slips by no more than this moves nothing. */
const SLACK = 3;

interface Drag {
  moving: Selection;
  by: Position;
  copying: boolean;
}

/**
 * A drag is only shown until it ends, when it becomes one edit; Escape drops it. Shift holds an
 * axis and Alt leaves the originals behind.
 */
export function useDragging(document: Diagram) {
  const origin = useRef<{ position: Position; moving: Selection; begun?: boolean }>(null);
  const [drag, setDrag] = useState<Drag | null>(null);

  const handlers = useMemo(() => {
    function measure(event: MouseEvent | TouchEvent, { position }: FlowNode): Drag | null {
      if (!origin.current) return null;
      const x = Math.round(position.x - origin.current.position.x);
      const y = Math.round(position.y - origin.current.position.y);
      // React Flow's own threshold would leave the node trailing the pointer by that much.
      origin.current.begun ||= Math.hypot(x, y) > SLACK;
      if (!origin.current.begun) return null;
      const onAxis = Math.abs(x) > Math.abs(y) ? { x, y: 0 } : { x: 0, y };
      const by = event.shiftKey ? onAxis : { x, y };
      return { moving: origin.current.moving, by, copying: event.altKey };
    }
    return {
      onNodeDragStart(_: unknown, { position }: FlowNode, nodes: FlowNode[]) {
        origin.current = { position, moving: selectionOf(nodes.map(({ id }) => id)) };
      },
      onNodeDrag: (event: MouseEvent | TouchEvent, node: FlowNode) => setDrag(measure(event, node)),
      onNodeDragStop(event: MouseEvent | TouchEvent, node: FlowNode) {
        const last = measure(event, node);
        origin.current = null;
        setDrag(null);
        if (!last || (last.by.x === 0 && last.by.y === 0)) return;
        if (last.copying) duplicate(last.moving, last.by);
        else edit("Move", (diagram) => shift(diagram, last.moving, last.by));
      },
    };
  }, []);

  useWindowEvent("keydown", ({ key }) => {
    if (key !== "Escape") return;
    origin.current = null;
    setDrag(null);
  });

  const shown = useMemo(() => {
    if (!drag) return document;
    const { moving, by, copying } = drag;
    return shift(
      copying ? paste(document, copy(document, moving), ORIGIN).diagram : document,
      moving,
      by,
    );
  }, [document, drag]);

  return { shown, handlers };
}
