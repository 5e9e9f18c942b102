import { titleOf } from "../document/lookup";
import type { DiagramNode } from "../document/types";
import { CARD } from "../drawing/geometry";
import { setFinding } from "../workspace/question";
import { openTab, select, useWorkspace } from "../workspace/store";
import classes from "./Beliefs.module.css";
import { type Bar, useBars } from "./bars";

interface BarProps {
  node: DiagramNode;
  bar: Bar;
  /** On the diagram a bar names its state, and the side panel is the keyboard's way to it. */
  onCanvas?: boolean;
}

/** A state's bar. Pressing it enters the state as a finding, or takes that back. */
export function BeliefBar({ node, bar, onCanvas }: BarProps) {
  const averse = useWorkspace((state) => Boolean(state.document.risk_tolerance));
  const hint =
    node.kind === "decision"
      ? `The ${averse ? "certain equivalent" : "expected utility"} of always taking this action. Click to fix it.`
      : "Click to enter it as a finding.";
  return (
    <button
      type="button"
      className={classes.bar}
      tabIndex={onCanvas ? -1 : 0}
      aria-pressed={bar.found}
      aria-label={`${titleOf(node)} is ${bar.title} ${bar.figure}`.trimEnd()}
      title={`${bar.title}\n${bar.found ? "Click to take it back." : hint}`}
      data-best={bar.best || undefined}
      onClick={(event) => {
        event.stopPropagation();
        setFinding(node.id, bar.found ? null : bar.state);
      }}
    >
      <span className={classes.fill} style={{ width: `${100 * bar.length}%` }} />
      <span className={classes.state}>{onCanvas && bar.title}</span>{" "}
      <span className={classes.figure}>{bar.figure}</span>
    </button>
  );
}

/** The longest `count` bars, in the order of their states. */
function longest(bars: Bar[], count: number): Bar[] {
  const kept = new Set(bars.toSorted((a, b) => b.length - a.length).slice(0, count));
  return bars.filter((bar) => kept.has(bar));
}

export function BeliefCard({ node }: { node: DiagramNode }) {
  const bars = useBars(node);
  if (bars.length === 0) return null;
  const shown = bars.length > CARD.mostRows ? longest(bars, CARD.mostRows - 1) : bars;
  return (
    <div
      className={`${classes.card} nodrag`}
      style={{ width: CARD.width, marginTop: CARD.gap, gridAutoRows: CARD.row }}
    >
      {shown.map((bar) => (
        <BeliefBar key={bar.state} node={node} bar={bar} onCanvas />
      ))}
      {shown.length < bars.length && (
        <button
          type="button"
          tabIndex={-1}
          className={classes.more}
          onClick={() => {
            select({ nodes: [node.id] });
            openTab("inspector");
          }}
        >
          {bars.length - shown.length} more…
        </button>
      )}
    </div>
  );
}
