import { useWindowEvent } from "@mantine/hooks";
import { useVirtualizer } from "@tanstack/react-virtual";
import {
  type KeyboardEvent,
  type PointerEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useId,
  useRef,
  useState,
} from "react";
import { isFormula } from "../document/cells";
import { at } from "../document/lookup";
import { EditError } from "../document/types";
import { textWidth } from "../drawing/text";
import { CellEditor, type Onward } from "./CellEditor";
import { CellLine } from "./CellLine";
import { formatRange, placeRange } from "./clipboard";
import type { Scope } from "./completion";
import classes from "./Grid.module.css";
import type { Nameable } from "./MakeParameter";
import { type Refusal, RefusalNotice } from "./RefusalNotice";
import {
  type Area,
  type Cell,
  type Entry,
  fill,
  isWritable,
  type Place,
  type Sheet,
} from "./sheet";
import { useCursor } from "./useCursor";

const ROW_HEIGHT = 28;
const COLUMN_WIDTH = 68;
/** A little more than the style sheet's, since text is measured by estimate. */
const FONT_SIZE = 14;
const CELL_MARGIN = 16;
const WIDEST_EDITOR = 260;

export interface GridProps {
  label: string;
  sheet: Sheet;
  /** Takes all the cells of one gesture. It may refuse them with an `EditError`. */
  onWrite?: (entries: Entry[]) => void;
  /** Called when a cell is clicked. */
  onPick?: () => void;
  /** A row to go to, whenever this object is a new one. */
  sought?: { row: number };
  mostRows?: number;
  /** Controls under the grid, which may depend on the active cell. */
  footer?: (active: Place) => ReactNode;
  /** Whose names are offered while a formula is typed in a column. */
  formulas?: (column: number) => Scope;
  /** The number in a cell, if it can be turned into a parameter. */
  nameable?: (place: Place) => Nameable | null;
  /** Where pasted text goes, for a sheet with rules of its own. */
  placePaste?: (area: Area, text: string) => Entry[];
}

function placeOf({ target }: { target: EventTarget }): Place | null {
  const cell = (target as Element).closest<HTMLTableCellElement>("tbody [role=gridcell], tbody th");
  const row = Number(cell?.parentElement?.ariaRowIndex) - 2;
  return cell && !(target as Element).matches("input, select, option")
    ? { row, column: cell.cellIndex }
    : null;
}

/** A spreadsheet-like grid that draws only the rows in view. Without `onWrite` it is read-only. */
export function Grid(props: GridProps) {
  const {
    label,
    sheet,
    onWrite,
    onPick,
    sought,
    mostRows = 12,
    footer,
    formulas,
    nameable,
  } = props;
  const { columns, rowCount } = sheet;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const table = useRef<HTMLTableElement>(null);
  const [editing, setEditing] = useState<{ text: string; overtyping: boolean }>();
  const [typed, setTyped] = useState("");
  // The line under the grid comes with the first visit and stays, so that leaving moves nothing.
  const [visited, setVisited] = useState(false);
  const [refusal, setRefusal] = useState<(Refusal & { layout: string }) | null>(null);
  const height = (Math.min(rowCount, mostRows + 0.5) + 1) * ROW_HEIGHT;
  const rows = useVirtualizer({
    count: rowCount,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    initialRect: { width: 0, height },
    paddingStart: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
    overscan: 4,
    useFlushSync: false,
  });
  const cursor = useCursor(sheet, ({ row, column }) => {
    rows.scrollToIndex(row);
    const box = scroller.current;
    const head = table.current?.rows[0]?.cells[column];
    if (!box || !head) return;
    const least = head.offsetLeft + head.offsetWidth - box.clientWidth;
    box.scrollLeft = Math.min(head.offsetLeft, Math.max(box.scrollLeft, least));
  });
  const { active, area } = cursor;

  const seek = useEffectEvent((row: number) => {
    cursor.moveTo({ row, column: columns.findIndex(isWritable) });
    table.current?.focus({ preventScroll: true });
    scroller.current?.scrollIntoView({ block: "nearest" });
  });
  useEffect(() => void (sought && seek(sought.row)), [sought]);

  // Cells that were refused must not be written later into rows or columns that have moved.
  const layout = [rowCount, ...columns.map(({ title }) => title)].join("\t");

  function write(entries: () => Entry[]): boolean {
    let written: Entry[] = [];
    try {
      written = entries();
      if (written.length > 0) onWrite?.(written);
    } catch (error) {
      if (!(error instanceof EditError)) throw error;
      setRefusal({ error, entries: written, layout });
      return false;
    }
    setRefusal(null);
    return true;
  }

  const exactText = ({ exact, text }: Cell) => exact ?? text;
  const activeText = () => exactText(at(sheet.cells(active.row), active.column));
  // The editor also loses the focus when it is closed, which must not commit it again.
  const editorIsOpen = useRef(false);

  function startEditing(key?: string) {
    const column = at(columns, active.column);
    if (!onWrite || !isWritable(column)) return;
    if (key && column.choices) {
      const fits = column.choices.filter((choice) =>
        choice.toLowerCase().startsWith(key.toLowerCase()),
      );
      const text = fits[(fits.indexOf(activeText()) + 1) % fits.length];
      return void write(() => (text === undefined ? [] : fill(sheet, area, text)));
    }
    cursor.moveTo(active);
    editorIsOpen.current = true;
    setTyped(key ?? activeText());
    setEditing({ text: key ?? activeText(), overtyping: key !== undefined });
  }

  function stopEditing(refocus: boolean) {
    editorIsOpen.current = false;
    setEditing(undefined);
    if (refocus) table.current?.focus({ preventScroll: true });
  }

  function commit(text: string, onward: Onward) {
    if (!editorIsOpen.current) return;
    // Typing the very number that was filled in confirms it.
    const confirms = editing?.overtyping && sheet.cells(active.row)[active.column]?.unconfirmed;
    const taken = write(() => (text === activeText() && !confirms ? [] : [{ ...active, text }]));
    if (!taken && onward !== "away") return;
    stopEditing(onward !== "away");
    if (onward === "next" || onward === "previous") cursor.step(onward === "next" ? 1 : -1);
    if (onward === "down" || onward === "up") {
      cursor.moveTo({ ...active, row: active.row + (onward === "down" ? 1 : -1) });
    }
  }

  function onKeyDown(event: KeyboardEvent) {
    if (editing) return;
    const { key } = event;
    const plain = !event.ctrlKey && !event.metaKey;
    if (key === "Delete" || key === "Backspace") write(() => fill(sheet, area, ""));
    else if (plain && (key === "Enter" || key === "F2")) startEditing();
    else if (plain && key.length === 1) startEditing(key);
    else if (!cursor.navigate(event)) return;
    event.preventDefault();
  }

  function onPointer(event: PointerEvent) {
    const place = placeOf(event);
    if (!place || event.buttons !== 1) return;
    const pressed = event.type === "pointerdown";
    // Taking the focus commits an open editor while its cell is still the active one.
    if (pressed) table.current?.focus({ preventScroll: true });
    if (pressed) onPick?.();
    if (document.activeElement === table.current) cursor.moveTo(place, !pressed || event.shiftKey);
  }

  // Clipboard events go to the page, not to a focused element that holds no text.
  function onClipboard(event: ClipboardEvent) {
    if (document.activeElement !== table.current) return;
    event.preventDefault();
    if (event.type === "paste") {
      const text = event.clipboardData?.getData("text/plain") ?? "";
      write(() => props.placePaste?.(area, text) ?? placeRange(sheet, area, text));
      return;
    }
    event.clipboardData?.setData("text/plain", formatRange(sheet, area));
    if (event.type === "cut") write(() => fill(sheet, area, ""));
  }
  useWindowEvent("copy", onClipboard);
  useWindowEvent("cut", onClipboard);
  useWindowEvent("paste", onClipboard);

  function cellAt(row: number, column: number, cell: Cell) {
    const { kind, title, choices } = at(columns, column);
    const Tag = kind === "label" ? "th" : "td";
    const isActive = row === active.row && column === active.column;
    return (
      <Tag
        key={column}
        id={isActive ? id : undefined}
        role={kind === "label" ? "rowheader" : "gridcell"}
        aria-selected={
          row >= area.top && row <= area.bottom && column >= area.left && column <= area.right
        }
        data-kind={kind}
        data-tone={cell.tone}
        data-active={isActive || undefined}
        data-unconfirmed={cell.unconfirmed}
        aria-description={cell.unconfirmed ? "Not confirmed" : undefined}
        data-formula={cell.formula || undefined}
        title={cell.hint ?? (kind === "number" ? undefined : cell.text)}
        style={{ backgroundSize: `${100 * Math.min(1, Math.max(0, cell.bar ?? 0))}% 100%` }}
      >
        {cell.picture}
        {cell.text}
        {isActive && editing && (
          <CellEditor
            label={`${title}, row ${row + 1}`}
            choices={choices}
            {...editing}
            scope={formulas?.(column)}
            onType={setTyped}
            onCommit={commit}
            onCancel={() => {
              setRefusal(null);
              stopEditing(true);
            }}
          />
        )}
      </Tag>
    );
  }

  const shown = rows.getVirtualItems();
  const [first, last] = [shown[0]?.index ?? 0, shown.at(-1)?.index ?? -1];
  const lines = shown.map(({ index: row }) => ({ row, cells: sheet.cells(row) }));
  // A name may be cut short, but a number that is cut reads as another.
  const widths = columns.map(({ kind, width = COLUMN_WIDTH }, column) => {
    if (kind !== "number") return width;
    const needed = lines.map(({ cells }) => textWidth(cells[column]?.text ?? "", FONT_SIZE));
    return Math.max(width, ...needed.map((text) => Math.ceil(text) + CELL_MARGIN));
  });
  // A formula needs more room while it is typed than its number does.
  if (editing && (isFormula(typed) || formulas?.(active.column).distribution)) {
    const needed = Math.min(WIDEST_EDITOR, textWidth(typed, FONT_SIZE) + 2 * CELL_MARGIN);
    widths[active.column] = Math.max(at(widths, active.column), needed);
  }
  const current = rowCount > 0 ? sheet.cells(active.row)[active.column] : undefined;
  return (
    <div>
      <div
        ref={scroller}
        className={classes.scroller}
        style={{ maxHeight: rowCount > mostRows ? height : undefined }}
      >
        <table
          ref={table}
          // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA's pattern for a grid
          role="grid"
          tabIndex={0}
          className={classes.table}
          style={{ minWidth: widths.reduce((total, width) => total + width, 0) }}
          aria-label={label}
          aria-rowcount={rowCount + 1}
          aria-readonly={!onWrite}
          aria-multiselectable
          aria-activedescendant={active.row >= first && active.row <= last ? id : undefined}
          onKeyDown={onKeyDown}
          onFocus={() => setVisited(true)}
          onPointerDown={onPointer}
          onPointerOver={onPointer}
          onDoubleClick={(event) => placeOf(event) && startEditing()}
        >
          <thead>
            <tr aria-rowindex={1}>
              {columns.map(({ title, kind }, column) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: titles may repeat
                <th key={column} data-kind={kind} title={title} style={{ width: widths[column] }}>
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {first > 0 && <tr style={{ height: first * ROW_HEIGHT }} />}
            {lines.map(({ row, cells }) => (
              <tr key={row} aria-rowindex={row + 2}>
                {cells.map((cell, column) => cellAt(row, column, cell))}
              </tr>
            ))}
            {last < rowCount - 1 && <tr style={{ height: (rowCount - 1 - last) * ROW_HEIGHT }} />}
          </tbody>
        </table>
      </div>
      {nameable && visited && <CellLine cell={current} nameable={onWrite && nameable(active)} />}
      {refusal?.layout === layout && (
        <RefusalNotice
          {...refusal}
          columns={columns}
          onSettle={(entries) => write(() => entries) && stopEditing(true)}
        />
      )}
      {footer?.(active)}
    </div>
  );
}
