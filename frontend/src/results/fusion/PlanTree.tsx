import { useState } from "react";
import type { Schemas } from "../../api/types";
import { titleOfId } from "../../document/lookup";
import type { Diagram } from "../../document/types";
import { formatNumber, formatPercent } from "../../ui/format";
import { stateTitle } from "../views/words";

type Node = Schemas["PlanNode"];

interface Props {
  node: Node;
  diagram: Diagram;
  /** Nodes that at least this share of all cases come to are open at first. */
  openFrom: number;
  /** The share of all cases that come here. */
  reach?: number;
  /** What was read to come here. */
  after?: string | null;
}

/** A plan from `node` on. A branch is drawn only while it is open. */
export function PlanTree({ node, diagram, openFrom, reach = 1, after }: Props) {
  const [open, setOpen] = useState(reach >= openFrom);
  const step = <Step node={node} diagram={diagram} after={after} />;
  if (node.branches.length === 0) return <div className="step">{step}</div>;
  return (
    <details open={open}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: a summary is a button. */}
      <summary
        className="step"
        onClick={(event) => {
          event.preventDefault();
          setOpen(!open);
        }}
      >
        {step}
      </summary>
      {open && (
        <ul>
          {node.branches.map((branch) => (
            <li key={branch.result}>
              <PlanTree
                node={branch}
                diagram={diagram}
                openFrom={openFrom}
                reach={reach * branch.probability}
                after={node.read}
              />
            </li>
          ))}
        </ul>
      )}
    </details>
  );
}

function Step({ node, diagram, after }: Pick<Props, "node" | "diagram" | "after">) {
  const { result, probability, actions, read, cost, branches, beliefs } = node;
  const taken = Object.entries(actions);
  return (
    <>
      {after && (
        <>
          <span className="strong">{stateTitle(diagram, after, result)}</span>
          <span className="quiet">{formatPercent(probability, 0)} →</span>
        </>
      )}
      {taken.map(([id, option]) => (
        <span key={id} className="chip action">
          {titleOfId(diagram, id)}: {stateTitle(diagram, id, option)}
        </span>
      ))}
      {read ? (
        <>
          {taken.length > 0 ? "then read" : "read"}
          <span className="chip">{titleOfId(diagram, read)}</span>
          {cost > 0 && <span className="quiet">for {formatNumber(cost)}</span>}
          {branches.length === 0 && <span className="quiet">and go on (not listed)</span>}
        </>
      ) : (
        <>
          {taken.length === 0 && "stop"}
          <span className="quiet">{likeliest(diagram, beliefs)}</span>
        </>
      )}
    </>
  );
}

function likeliest(diagram: Diagram, beliefs: Node["beliefs"]): string {
  return Object.entries(beliefs)
    .map(([id, belief]) => {
      const [state, chance] = Object.entries(belief).reduce((a, b) => (b[1] > a[1] ? b : a));
      const finding = `${titleOfId(diagram, id)} is ${stateTitle(diagram, id, state)}`;
      return `${finding} (${formatPercent(chance, 0)})`;
    })
    .join(" · ");
}
