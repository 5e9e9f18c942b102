import { type KeyboardEvent, useState } from "react";
import { areaBetween, type Column, isWritable, type Place, type Sheet } from "./sheet";

const PAGE = 10;
const MOVES: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-PAGE, 0],
  PageDown: [PAGE, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

/** The active cell of a grid, and the range that reaches from it to `far`. */
export function useCursor({ columns, rowCount }: Sheet, onMove: (place: Place) => void) {
  const firstWritable = Math.max(0, columns.findIndex(isWritable));
  const start = { row: 0, column: firstWritable };
  const [ends, setEnds] = useState({ active: start, far: start });
  const clamp = ({ row, column }: Place) => ({
    row: Math.max(0, Math.min(row, rowCount - 1)),
    column: Math.max(0, Math.min(column, columns.length - 1)),
  });
  const [active, far] = [clamp(ends.active), clamp(ends.far)];

  function moveTo(place: Place, extend = false) {
    setEnds({ active: extend ? active : clamp(place), far: clamp(place) });
    onMove(clamp(place));
  }

  /** Step to the next or the previous writable cell, going on to another row at the edge. */
  function step(by: 1 | -1) {
    const { row, column } = active;
    const lies = (other: Column, place: number) => isWritable(other) && (place - column) * by > 0;
    const next = by > 0 ? columns.findIndex(lies) : columns.findLastIndex(lies);
    if (next >= 0) return moveTo({ row, column: next });
    if (row + by < 0 || row + by >= rowCount) return;
    moveTo({ row: row + by, column: by > 0 ? firstWritable : columns.findLastIndex(isWritable) });
  }

  /** Follow a key as a spreadsheet would; false if it is not one that moves. */
  function navigate({ key, shiftKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
    const mod = ctrlKey || metaKey;
    if (mod && key === "a") {
      setEnds({ active: { row: 0, column: 0 }, far: { row: Infinity, column: Infinity } });
      return true;
    }
    const move = MOVES[key];
    if (!move) return false;
    const [down, across] = move.map((steps) => (mod && steps ? steps * Infinity : steps));
    const from = shiftKey ? far : active;
    const toCorner = mod && (key === "Home" || key === "End");
    const row = from.row + ((toCorner ? across : down) ?? 0);
    moveTo({ row, column: from.column + (across ?? 0) }, shiftKey);
    return true;
  }

  return { active, area: areaBetween(active, far), moveTo, step, navigate };
}
