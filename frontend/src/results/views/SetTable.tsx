import { Fragment, type ReactNode } from "react";
import type { Schemas } from "../../api/types";
import { titleOfId } from "../../document/lookup";
import type { Diagram } from "../../document/types";
import { formatNumber } from "../../ui/format";
import { usePrinting } from "./Figure";
import { chipClass, Margin, SensorChips, Share } from "./parts";
import { Totals } from "./Totals";
import type { Choice, SetValue, Unit } from "./types";
import { inMoney, valueName } from "./units";
import { amounts, FIGURE_HELP, sameSet, setKey, shareOf } from "./words";

const SHOWN_SENSORS = 8;
const REPEATED_SENSORS = 6;

interface Reference {
  name: string;
  sensors: string[];
  /** It is listed in full just above the table. */
  listed?: boolean;
}

interface RowProps extends Choice {
  diagram: Diagram;
  sensors: string[];
  idle?: string[];
  /** A set that the reader has already met. A row that is much like it shows only the difference. */
  like?: Reference;
  /** The cells before the sensors, and those after. */
  before?: ReactNode;
  children?: ReactNode;
  /** Shown under the sensors. */
  detail?: ReactNode;
}

/** A table row about one set, which a click or the keyboard chooses. */
export function SetRow({
  diagram,
  sensors,
  idle,
  like,
  chosen,
  onChoose,
  before,
  children,
  detail,
}: RowProps) {
  const isChosen = sameSet(chosen, sensors);
  const whole = usePrinting() || isChosen || !onChoose;
  const repeats = like?.listed && sameSet(like.sensors, sensors) && !idle?.length;
  const most = repeats ? REPEATED_SENSORS : whole ? undefined : SHOWN_SENSORS;
  const added = sensors.filter((id) => !like?.sensors.includes(id));
  const dropped = like?.sensors.filter((id) => !sensors.includes(id)) ?? [];
  const steps = added.length + dropped.length;
  const marked = idle?.some((id) => !added.includes(id));
  const chips =
    like && steps > 0 && steps + 1 < sensors.length && !marked ? (
      <span className="row">
        <span className="quiet">{like.name}</span>
        {[...dropped, ...added].map((id) => (
          <span key={id} className={dropped.includes(id) ? "chip dropped" : chipClass(id, idle)}>
            {dropped.includes(id) ? "−" : "+"} {titleOfId(diagram, id)}
          </span>
        ))}
      </span>
    ) : (
      <SensorChips diagram={diagram} sensors={sensors} idle={idle} most={most} />
    );
  return (
    <tr
      className={onChoose && (isChosen ? "choosable chosen" : "choosable")}
      onClick={() => onChoose?.(sensors)}
    >
      {before}
      <th scope="row">
        {onChoose ? (
          <button type="button" className="plain" aria-pressed={isChosen}>
            {chips}
          </button>
        ) : (
          chips
        )}
        {detail}
      </th>
      {children}
    </tr>
  );
}

interface Props extends Choice {
  label: string;
  diagram: Diagram;
  sets: (SetValue & Partial<Schemas["RankedSet"]>)[];
  of: { perfect_information: number; unit: Unit };
  ranked?: boolean;
  like?: Reference;
  /** Shown under the chosen row. */
  actions?: ReactNode;
}

export function SetTable({ label, diagram, sets, of, ranked, actions, ...row }: Props) {
  const amount = amounts(of.perfect_information);
  const priced = of.unit === "utility";
  return (
    <table aria-label={label}>
      <thead>
        <tr>
          {ranked && <th className="number narrow">#</th>}
          <th>Sensors</th>
          {priced && (
            <th className="number narrow derived" title={FIGURE_HELP["Gross value"]}>
              {inMoney("Gross", diagram)}
            </th>
          )}
          <th className="number narrow">{inMoney("Cost", diagram)}</th>
          <th className="number narrow">
            {priced ? inMoney("Net", diagram) : valueName(of.unit, diagram)}
          </th>
          <th className="number narrow derived" title={FIGURE_HELP["Of perfect information"]}>
            Share
          </th>
        </tr>
      </thead>
      <tbody>
        {sets.map((set, place) => (
          <Fragment key={setKey(set.sensors)}>
            <SetRow
              diagram={diagram}
              sensors={set.sensors}
              idle={set.idle}
              detail={<Totals of={set} diagram={diagram} />}
              before={
                ranked && (
                  <td className="number quiet">
                    {place > 0 && set.tied_with_best ? "=1" : place + 1}
                  </td>
                )
              }
              {...row}
            >
              {priced && <td className="number derived">{amount(set.gross)}</td>}
              <td className="number">{formatNumber(set.cost)}</td>
              <td className="number strong">
                {amount(set.net)}
                <Margin value={set} />
              </td>
              <td className="number quiet derived">
                <Share share={shareOf(set, of.perfect_information)} />
              </td>
            </SetRow>
            {actions && sameSet(row.chosen, set.sensors) && (
              <tr className="chosen">
                <td colSpan={6}>{actions}</td>
              </tr>
            )}
          </Fragment>
        ))}
      </tbody>
    </table>
  );
}
