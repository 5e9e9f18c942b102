import { Button, Group, TextInput } from "@mantine/core";
import { Plus, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { JobRequest } from "../../api/jobs";
import { type Run, useAnalysis } from "../../api/useJob";
import { formatCell } from "../../document/cells";
import { titleOfId } from "../../document/lookup";
import type { Diagram } from "../../document/types";
import { formatNumber, formatPercent } from "../../ui/format";
import { IconButton } from "../../ui/IconButton";
import { ErrorNotice } from "../../ui/states";
import { questionOf, setBaseline, useWorkspace } from "../../workspace";
import { useSaving } from "../../workspace/autosave";
import { Notice, Stamp } from "../stamp/Stamped";
import { useOrigin } from "../stamp/useOrigin";
import { Margin, remarksOf, Violations } from "../views/parts";
import { valueName } from "../views/units";
import { amounts, FIGURE_HELP, sameSet, shareOf, signed } from "../views/words";
import { identitiesOf, sensorsOf } from "./choices";
import { listedSensors } from "./fields";
import { useRefusal } from "./OptionField";
import { sharedOptions } from "./options";
import { type SavedResults, useSavedResults } from "./saved";

const NAMES = ["Today", "Set A", "Set B", "Set C", "Set D"];
const MOST_COMPARED = NAMES.length - 1;
const SEARCHABLE_FROM = 20;
const SHOWN_SENSORS = 60;

/** The compared sets, with the chosen one among them; the oldest makes room if it must. */
export function withCompared({ compared, chosen }: SavedResults): string[][] {
  if (!chosen || compared.some((set) => sameSet(set, chosen))) return compared;
  return [...compared, chosen].slice(-MOST_COMPARED);
}

type Request = JobRequest<"voi"> & { revision: number };

function useValue(sensors: string[] | undefined, shared: Request | null) {
  const options = sensors && { ...shared?.options, sensors: sensors.toSorted() };
  return useAnalysis("voi", shared && options ? { ...shared, options, transient: true } : null);
}

/** Sets side by side, each valued afresh as its sensors are ticked. The first is today's. */
export function Compare() {
  const model = useWorkspace((state) => state.modelId);
  const revision = useWorkspace((state) => state.revision);
  const document = useWorkspace((state) => state.document);
  const question = useWorkspace(questionOf);
  const [saved, save] = useSavedResults();
  const [filter, setFilter] = useState("");
  const { compared } = saved;
  useEffect(() => {
    save(({ compared, chosen }) => (compared.length ? {} : { compared: [chosen ?? []] }));
  }, [save]);

  // The server values a saved revision, so edits that it lacks must wait for their figures.
  const isSaved = useOrigin({ revision })?.modelChanged === false;
  const troubled = useSaving((state) => Boolean(state.trouble));
  const refusal = useRefusal();
  const options = sharedOptions("voi", question, saved);
  const shared = isSaved && !refusal ? { model, revision, options } : null;
  const sets = [question.baseline ?? [], ...compared.map((set) => sensorsOf(document, set))];
  const runs = [
    useValue(sets[0], shared),
    useValue(sets[1], shared),
    useValue(sets[2], shared),
    useValue(sets[3], shared),
    useValue(sets[4], shared),
  ].slice(0, sets.length);

  const toggle = (column: number, id: string) => {
    const old = sets[column] ?? [];
    const set = old.includes(id) ? old.filter((other) => other !== id) : [...old, id];
    if (column === 0) return setBaseline(set);
    const chosen = identitiesOf(document, set);
    save({ compared: compared.with(column - 1, chosen), chosen });
  };
  const offered = listedSensors(document, sets);
  const matching = offered.filter((node) =>
    titleOfId(document, node.id).toLowerCase().includes(filter.trim().toLowerCase()),
  );
  return (
    <div className="result">
      <Group gap="xs" justify="space-between" wrap="nowrap">
        <p className="quiet">Tick sensors to value any set. “Today” is current practice.</p>
        <Button
          variant="default"
          size="compact-xs"
          flex="none"
          leftSection={<Plus size={13} />}
          disabled={compared.length >= MOST_COMPARED}
          onClick={() => save({ compared: [...compared, compared.at(-1) ?? []] })}
        >
          Add a set
        </Button>
      </Group>
      {offered.length >= SEARCHABLE_FROM && (
        <TextInput
          size="xs"
          aria-label="Find a sensor"
          placeholder="Find a sensor"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      )}
      <ErrorNotice error={refusal ? new Error(refusal) : runs.find(({ error }) => error)?.error} />
      {!isSaved && troubled && <Notice text="The sets will be valued once your edits are saved." />}
      {isSaved && <Stamp job={{ analysis: "voi", revision, options }} diagram={document} />}
      <table aria-label="Sets side by side">
        <thead className="pinned">
          <tr>
            <td colSpan={2} />
            {sets.map((_, column) => (
              <th key={NAMES[column]} className="number narrow">
                <Group
                  gap={0}
                  wrap="nowrap"
                  justify="end"
                  miw={52}
                  h={18}
                  style={{ whiteSpace: "nowrap" }}
                >
                  {NAMES[column]}
                  {column > 0 && compared.length > 1 && (
                    <IconButton
                      label={`Remove ${NAMES[column]}`}
                      icon={X}
                      size="xs"
                      onClick={() => save({ compared: compared.toSpliced(column - 1, 1) })}
                    />
                  )}
                </Group>
              </th>
            ))}
          </tr>
          <Figures runs={runs} diagram={document} />
        </thead>
        <tbody>
          <tr>
            <th className="quiet strong">Sensor</th>
            <th className="quiet number">Price</th>
            <td colSpan={sets.length} />
          </tr>
          {matching.slice(0, SHOWN_SENSORS).map((node) => (
            <tr key={node.id}>
              <th scope="row">{titleOfId(document, node.id)}</th>
              <td className="number quiet">
                {Object.hasOwn(question.evidence, node.id) ? (
                  <span title="Its finding is entered, so it is not for sale.">known</span>
                ) : (
                  formatCell(node.sensor?.cost ?? 0)
                )}
              </td>
              {sets.map((set, column) => (
                <td key={NAMES[column]} className="number">
                  <input
                    type="checkbox"
                    aria-label={`${titleOfId(document, node.id)} in ${NAMES[column]}`}
                    checked={set.includes(node.id)}
                    onChange={() => toggle(column, node.id)}
                  />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
        <Constraints runs={runs} diagram={document} />
      </table>
      {matching.length > SHOWN_SENSORS && (
        <p className="quiet">{matching.length - SHOWN_SENSORS} more: find them by name.</p>
      )}
      {[...new Set(runs.flatMap(({ result }) => (result ? remarksOf(result) : [])))].map((note) => (
        <p className="quiet" key={note}>
          {note}
        </p>
      ))}
    </div>
  );
}

type Valuing = Run<"voi"> & { outdated: boolean };
type Value = NonNullable<Valuing["result"]>;

/** The figures from before a tick stay, dimmed, only while the next are on their way. */
const shownValue = ({ result, error, outdated, running }: Valuing) =>
  error || (outdated && !running) ? undefined : result;

function Figures({ runs, diagram }: { runs: Valuing[]; diagram: Diagram }) {
  const values = runs.map(shownValue);
  const [today] = values;
  const { unit = "utility", perfect_information: perfect = 0 } = values.find(Boolean) ?? {};
  const amount = amounts(perfect);
  const row = (name: string, cell: (value: Value) => ReactNode, className = "") => (
    <tr>
      <th scope="row" colSpan={2} title={FIGURE_HELP[name]}>
        {name}
      </th>
      {values.map((value, column) => (
        <td
          key={NAMES[column]}
          className={`number ${className}`}
          aria-busy={runs[column]?.outdated}
        >
          {value ? cell(value) : runs[column]?.running ? "…" : "–"}
        </td>
      ))}
    </tr>
  );
  const net = (value: Value) => (
    <>
      {amount(value.net)}
      <Margin value={value} />
    </>
  );
  return (
    <>
      {row(valueName(unit, diagram), net, "strong")}
      {today && row("Against today", (value) => signed(amount(value.net - today.net)))}
      {unit === "utility" && row("Gross value", ({ gross }) => amount(gross))}
      {row("Cost", ({ cost }) => formatNumber(cost))}
      {row("Of perfect information", (value) => formatPercent(shareOf(value, perfect), 0))}
    </>
  );
}

/** What each set breaks. It comes below the ticks, which must not move under the pointer. */
function Constraints({ runs, diagram }: { runs: Valuing[]; diagram: Diagram }) {
  const broken = runs.map((run) => shownValue(run)?.violations);
  if (!broken.some((violations) => violations?.length)) return null;
  return (
    <tfoot className="pinned">
      <tr>
        <th scope="row" colSpan={2}>
          Constraints
        </th>
        {broken.map((violations, column) => (
          <td key={NAMES[column]} className="number" aria-busy={runs[column]?.outdated}>
            {violations?.length ? <Violations {...{ violations, diagram }} /> : violations && "Met"}
          </td>
        ))}
      </tr>
    </tfoot>
  );
}
