import { Button, Menu } from "@mantine/core";
import { CircleAlert, CircleHelp } from "lucide-react";
import type { Flaw } from "../api/types";
import { findNode, withLabels } from "../document/lookup";
import type { DiagramNode } from "../document/types";
import { countUnconfirmed, laterMarks, ownMarks, unconfirmedOf } from "../document/unconfirmed";
import { plural } from "../ui/format";
import { openTab, useWorkspace } from "../workspace/store";
import { reveal } from "./store";

/** The fields of the document that are not edited under Details. */
const TABS = new Map([
  ["setups", "sensors"],
  ["exclusive", "sensors"],
  ["question", "results"],
  ["parameters", "parameters"],
  ["criteria", "parameters"],
  ["risk_tolerance", "parameters"],
]);

/** Show where a flaw is: its node on the diagram, and its row in the side panel. */
export function seek(flaw: Flaw) {
  const { document } = useWorkspace.getState();
  const node = flaw.node != null && findNode(document, flaw.node);
  if (node && !document.table) reveal(node.id);
  const usual = node && document.table && node.kind === "chance" ? "sensors" : "inspector";
  openTab(TABS.get(flaw.field?.split(".")[0] ?? "") ?? usual);
  // A copy, so that asking for the same flaw again is seen as a new request.
  useWorkspace.setState({ soughtFlaw: { ...flaw } });
}

/** What the solver finds wrong with the saved model. */
export function Problems() {
  const diagram = useWorkspace((state) => state.document);
  const flaws = useWorkspace((state) => state.flaws).filter(({ code }) => code !== "empty_model");
  if (flaws.length === 0) return null;
  return (
    <Menu position="top-start" width={420} withInitialFocusPlaceholder={false} returnFocus={false}>
      <Menu.Target>
        <Button size="xs" color="red" variant="light" leftSection={<CircleAlert size={14} />}>
          {plural(flaws.length, "problem")}
        </Button>
      </Menu.Target>
      <Menu.Dropdown mah={320} style={{ overflowY: "auto" }}>
        {[...new Map(flaws.map((flaw) => [flaw.message, flaw])).values()].map((flaw) => (
          <Menu.Item key={flaw.message} fz="xs" onClick={() => seek(flaw)}>
            {withLabels(diagram, flaw.message)}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

function seekUnconfirmed(node: DiagramNode) {
  const [own] = ownMarks(node);
  const place =
    own === undefined
      ? { field: "previous", row: laterMarks(node)[0] }
      : { field: "unconfirmed", row: own };
  seek({ code: "unconfirmed", message: "", node: node.id, given: null, ...place });
}

/** The nodes with numbers that were filled in for a new state. They do not stop a solve. */
export function ToConfirm() {
  const diagram = useWorkspace((state) => state.document);
  const nodes = diagram.nodes.filter((node) => countUnconfirmed(node) > 0);
  if (nodes.length === 0) return null;
  return (
    <Menu position="top-start" width={340} withInitialFocusPlaceholder={false} returnFocus={false}>
      <Menu.Target>
        <Button size="xs" color="yellow" variant="light" leftSection={<CircleHelp size={14} />}>
          {plural(nodes.length, "table")} to confirm
        </Button>
      </Menu.Target>
      <Menu.Dropdown mah={320} style={{ overflowY: "auto" }}>
        <Menu.Label>Filled in for a new state, and used as they are</Menu.Label>
        {nodes.map((node) => (
          <Menu.Item key={node.id} fz="xs" onClick={() => seekUnconfirmed(node)}>
            {unconfirmedOf(diagram, node)}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
