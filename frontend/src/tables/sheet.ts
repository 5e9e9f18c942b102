/** What a grid shows, apart from how it shows it. */

import type { ReactNode } from "react";

export interface Column {
  title: string;
  /** Labels name a row and lead it. Neither they nor derived columns can be written. */
  kind: "label" | "number" | "text" | "derived";
  /** The only texts that it takes. */
  choices?: string[];
  /** In pixels; columns grow from here to fill the grid. */
  width?: number;
}

export interface Cell {
  text: string;
  /** The text in full precision, for editing and copying. */
  exact?: string;
  /** A bar behind the text, from 0 to 1. */
  bar?: number;
  tone?: "quiet" | "bad";
  /** It holds a formula or `#`, which is its `exact` text. */
  formula?: boolean;
  /** What pointing at it tells, such as the mistake in its formula. */
  hint?: string;
  /** A small picture in front of the text. */
  picture?: ReactNode;
  /** It was filled in for a new state, and nobody has typed in it since. */
  unconfirmed?: boolean;
}

export interface Sheet {
  columns: Column[];
  rowCount: number;
  cells(row: number): Cell[];
}

export interface Place {
  row: number;
  column: number;
}

/** A rectangle of cells, its edges included. */
export interface Area {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

export type Entry = Place & { text: string };

export function isWritable(column: Column | undefined): boolean {
  return column?.kind === "number" || column?.kind === "text";
}

export function areaBetween(a: Place, b: Place): Area {
  return {
    top: Math.min(a.row, b.row),
    bottom: Math.max(a.row, b.row),
    left: Math.min(a.column, b.column),
    right: Math.max(a.column, b.column),
  };
}

export function span(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

/** The same text for every writable cell of `area`. */
export function fill({ columns }: Pick<Sheet, "columns">, area: Area, text: string): Entry[] {
  const writable = span(area.left, area.right).filter((column) => isWritable(columns[column]));
  return span(area.top, area.bottom).flatMap((row) =>
    writable.map((column) => ({ row, column, text })),
  );
}
