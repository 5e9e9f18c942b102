import { useViewportStore, ViewportPortal } from "@xyflow/react";
import { type MouseEvent, memo, useMemo } from "react";
import { arcKey, at, findNode, range } from "../document/lookup";
import type { Diagram } from "../document/types";
import {
  arcPath,
  arrow,
  type Course,
  coursesOf,
  distanceFrom,
  plainCourse,
  rim,
} from "../drawing/arcs";
import { ARC_WIDTH, ArcFigure } from "../drawing/figures";
import { boundsOf } from "../drawing/geometry";
import { select, useWorkspace } from "../workspace/store";
import classes from "./Canvas.module.css";
import { onDiagram, type Pending, useEditor } from "./store";

/** With more arcs than this, plain ones are drawn in bundles, as the browser's cost is by element. */
const MOST_SINGLE_ARCS = 200;
const BUNDLE_SIZE = 40;
/** The picture's edges snap to this, so that a drag seldom resizes it. */
const EDGE_STEP = 1000;

function selectArc({ parent, child, earlier }: Course, event: MouseEvent) {
  if (event.button !== 0) return;
  const arc = { parent: parent.id, child: child.id, earlier };
  const { selection } = useWorkspace.getState();
  if (!event.shiftKey) return select({ arcs: [arc] });
  const others = selection.arcs.filter((other) => arcKey(other) !== arcKey(arc));
  select({ ...selection, arcs: others.length < selection.arcs.length ? others : [...others, arc] });
}

const ArcView = memo(function ArcView(props: Course & { selected: boolean }) {
  return (
    <g data-earlier={props.earlier || undefined}>
      <path
        className={classes.arcGrip}
        d={arcPath(props).line}
        onPointerDown={(event) => selectArc(props, event)}
      />
      <ArcFigure {...props} />
    </g>
  );
});

const sameCourse = (a: Course, b: Course | undefined) =>
  a.parent === b?.parent && a.child === b.child && a.withCards === b.withCards;

/** Straight, solid arcs as one figure. */
const Bundle = memo(
  function Bundle({ courses }: { courses: Course[] }) {
    const paths = courses.map(arcPath);
    const line = paths.map((path) => path.line).join("");
    function selectNearest(event: MouseEvent) {
      const pointer = onDiagram({ x: event.clientX, y: event.clientY });
      const distances = courses.map((course) => distanceFrom(course, pointer));
      selectArc(at(courses, distances.indexOf(Math.min(...distances))), event);
    }
    return (
      <>
        <path className={classes.arcGrip} data-bundle d={line} onPointerDown={selectNearest} />
        <path d={line} fill="none" stroke="var(--af-arc)" strokeWidth={ARC_WIDTH} />
        <path d={paths.map((path) => path.head).join("")} fill="var(--af-arc)" />
      </>
    );
  },
  (before, now) =>
    before.courses.length === now.courses.length &&
    now.courses.every((course, index) => sameCourse(course, before.courses[index])),
);

function PendingArc({ diagram, pending }: { diagram: Diagram; pending: Pending }) {
  const withCards = useEditor((editor) => editor.showBeliefs);
  const zoom = useViewportStore(({ transform }) => transform[2]);
  const parent = findNode(diagram, pending.parent);
  if (!parent) return null;
  const { pointer, problem } = pending;
  const child = pending.child === undefined ? undefined : findNode(diagram, pending.child);
  const { line, head } = child
    ? arcPath(plainCourse(parent, child, pending.earlier, withCards))
    : arrow(rim(parent, pointer, withCards), pointer);
  const colour = problem ? "var(--af-bad)" : "var(--af-accent)";
  return (
    <>
      <svg className={classes.pending} aria-hidden>
        <path d={line} fill="none" stroke={colour} strokeWidth={2} />
        <path d={head} fill={colour} />
      </svg>
      {problem && (
        <div
          role="alert"
          className={classes.refusal}
          style={{
            left: pointer.x,
            top: pointer.y,
            transform: `scale(${1 / zoom}) translate(-50%, 22px)`,
          }}
        >
          {problem}
        </div>
      )}
    </>
  );
}

/** A box around the diagram. Chromium pans a picture that overflows its box ten times slower. */
function frameOf(diagram: Diagram) {
  const { x, y, width, height } = boundsOf(diagram, true);
  const before = (edge: number) => Math.floor(edge / EDGE_STEP - 0.25) * EDGE_STEP;
  const [left, top] = [before(x), before(y)];
  return { left, top, width: -before(-x - width) - left, height: -before(-y - height) - top };
}

/** All arcs in one picture under the nodes, which pans far faster than an element for each. */
export function Arcs({ diagram }: { diagram: Diagram }) {
  const withCards = useEditor((editor) => editor.showBeliefs);
  const selected = new Set(useWorkspace((state) => state.selection.arcs).map(arcKey));
  const courses = useMemo(() => coursesOf(diagram, withCards), [diagram, withCards]);
  const bundles = ({ bow, child }: Course) =>
    courses.length > MOST_SINGLE_ARCS && bow === 0 && child.kind !== "decision";
  const bundled = courses.filter(bundles);
  const frame = frameOf(diagram);
  return (
    <ViewportPortal>
      <svg
        className={classes.arcs}
        style={frame}
        viewBox={Object.values(frame).join(" ")}
        aria-hidden
      >
        {range(Math.ceil(bundled.length / BUNDLE_SIZE)).map((number) => (
          <Bundle
            key={number}
            courses={bundled.slice(number * BUNDLE_SIZE, (number + 1) * BUNDLE_SIZE)}
          />
        ))}
        {courses
          .filter((course) => !bundles(course) || selected.has(course.key))
          .map(({ key, ...course }) => (
            <ArcView key={key} {...course} selected={selected.has(key)} />
          ))}
      </svg>
    </ViewportPortal>
  );
}

/** The arc that is being drawn, with the reason if it may not end where the pointer is. */
export function ArcInHand({ diagram }: { diagram: Diagram }) {
  const pending = useEditor((editor) => editor.pending);
  return (
    pending && (
      <ViewportPortal>
        <PendingArc diagram={diagram} pending={pending} />
      </ViewportPortal>
    )
  );
}
