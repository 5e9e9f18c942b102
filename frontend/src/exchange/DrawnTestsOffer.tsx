import { Alert, Button, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { api, ok } from "../api/client";
import { titleOfId } from "../document/lookup";
import type { Diagram } from "../document/types";
import { notify } from "../ui/notify";
import { edit, useWorkspace } from "../workspace";

const PAUSE_MS = 400;

/** Only the server can tell a test, but most diagrams plainly have none and need not ask. */
function mayHoldTests({ nodes }: Diagram): boolean {
  const decisions = new Set(nodes.filter(({ kind }) => kind === "decision").map(({ id }) => id));
  const isResult = (node: Diagram["nodes"][number]) =>
    node.kind === "chance" && node.parents?.some((parent) => decisions.has(parent));
  return decisions.size > 1 && nodes.some(isResult);
}

/** Offers to turn the tests that are drawn as decisions into sensors, as one undoable edit. */
export function DrawnTestsOffer() {
  const diagram = useWorkspace((state) => state.document);
  const readOnly = useWorkspace((state) => state.readOnly);
  const [document] = useDebouncedValue(diagram, PAUSE_MS);
  const { data } = useQuery({
    queryKey: ["tests as sensors", document],
    queryFn: () => ok(api.POST("/api/exchange/tests-as-sensors/", { body: { document } })),
    enabled: !readOnly && mayHoldTests(document),
    gcTime: 0,
    retry: false,
  });
  if (readOnly || document !== diagram || !data?.converted.length) return null;

  const convert = () => {
    if (edit("Turn tests into sensors", () => data.document)) data.notes.forEach(notify);
  };
  const several = data.converted.length > 1;
  const titles = data.converted.map((id) => `“${titleOfId(diagram, id)}”`);
  return (
    <Alert p="sm">
      <Text size="sm" mb="xs">
        {new Intl.ListFormat("en-GB").format(titles)}{" "}
        {several
          ? "are tests drawn as decisions. As sensors, they can be valued, ranked and planned."
          : "is a test drawn as a decision. As a sensor, it can be valued, ranked and planned."}
      </Text>
      <Button size="xs" onClick={convert}>
        {several ? "Turn them into sensors" : "Turn it into a sensor"}
      </Button>
    </Alert>
  );
}
