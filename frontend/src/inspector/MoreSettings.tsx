import { useEffect, useState } from "react";
import { carriesOver, isNumeric } from "../document/lookup";
import type { NodeWithStates } from "../document/states";
import type { Diagram } from "../document/types";
import { FoldButton } from "../ui/FoldButton";
import { useWorkspace } from "../workspace/store";
import type { NodeProps } from "./NodeDetails";
import { Certainty } from "./Numbers";
import { Conversion } from "./NumericDefinition";
import { OverTime } from "./OverTime";
import { Values } from "./Values";

function usesAny(diagram: Diagram, node: NodeWithStates): boolean {
  if (node.values) return true;
  if (node.kind !== "chance" || isNumeric(node)) return false;
  return node.sample_size != null || Boolean(node.locked) || carriesOver(diagram);
}

/** What a first model does without. It is folded away until it is asked for, or is in use. */
export function MoreSettings({ diagram, node }: NodeProps<NodeWithStates>) {
  const readOnly = useWorkspace((state) => state.readOnly);
  const used = usesAny(diagram, node);
  const [open, setOpen] = useState(used);
  useEffect(() => {
    if (used) setOpen(true);
  }, [used]);
  if (readOnly && !used) return null;
  const numeric = isNumeric(node);
  return (
    <>
      <FoldButton open={open} onClick={() => setOpen(!open)}>
        More settings
      </FoldButton>
      {open && (
        <>
          {node.kind === "chance" && !numeric && (
            <>
              <OverTime diagram={diagram} node={node} />
              <Certainty node={node} />
            </>
          )}
          {!numeric && <Values diagram={diagram} node={node} />}
          {node.kind === "chance" && !readOnly && <Conversion node={node} />}
        </>
      )}
    </>
  );
}
