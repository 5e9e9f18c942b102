import { Button, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { runJob } from "../api/jobs";
import { sharedOptions } from "../results/panel/options";
import { savedResultsOf } from "../results/panel/saved";
import { MethodBadge, SensorChips, Standing } from "../results/views/parts";
import { amounts, setKey, VALUE_NAMES } from "../results/views/words";
import { flush, questionOf, requestSolve, useWorkspace } from "../workspace";
import { versionOf } from "../workspace/computed";
import { Part } from "../workspace/Part";

/** A longer search is one that the user asks for, with Solve. */
const GLANCE = { top: 3, time_limit: 2 };

async function rank(signal: AbortSignal) {
  const revision = await flush();
  const now = useWorkspace.getState();
  if (now.flaws.length > 0) return null;
  const shared = sharedOptions("select", questionOf(now), savedResultsOf(now.modelId).getState());
  const request = { model: now.modelId, revision, options: { ...shared, ...GLANCE } };
  const job = await runJob("select", { ...request, transient: true }, { signal });
  const result = job.result ?? job.best;
  return result ? { result, diagram: now.document } : null;
}

/** The best sets, ranked afresh after each change while the tab is open. */
export function LiveRanking() {
  const open = useWorkspace((state) => state.tab === "parameters");
  const version = useWorkspace(({ document }) => versionOf(document));
  const question = useWorkspace(questionOf);
  const model = useWorkspace((state) => state.modelId);
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["live ranking", model, version, question],
    queryFn: ({ signal }) => rank(signal),
    enabled: open,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 0,
    retry: false,
  });
  const sets = data?.result.sets ?? [];
  const amount = amounts(Math.max(0, ...sets.map(({ net }) => Math.abs(net))));
  const solve = (
    <Button size="compact-xs" variant="subtle" onClick={requestSolve}>
      Full ranking
    </Button>
  );
  return (
    <Part title="Best sets at these values" aside={solve}>
      {data ? (
        <div
          className="result"
          aria-busy={isPlaceholderData}
          style={{ opacity: isPlaceholderData ? 0.5 : 1 }}
        >
          <table aria-label="Best sets at these values">
            <thead>
              <tr>
                <th>
                  <Standing of={data.result} />
                </th>
                <th className="number">{VALUE_NAMES[data.result.unit]}</th>
              </tr>
            </thead>
            <tbody>
              {sets.map((set) => (
                <tr key={setKey(set.sensors)}>
                  <td>
                    <div className="row">
                      <SensorChips diagram={data.diagram} sensors={set.sensors} most={6} />
                      {set.method !== "exact" && <MethodBadge value={set} />}
                    </div>
                  </td>
                  <td className="number strong">{amount(set.net)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      ) : (
        <Text size="xs" c="dimmed">
          {error?.message ??
            (data === null ? "They show once the model has no problems." : "Ranking…")}
        </Text>
      )}
    </Part>
  );
}
