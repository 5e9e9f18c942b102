import type { Schemas } from "../../api/types";
import { formatCell } from "../../document/cells";
import { titleOf } from "../../document/lookup";
import type { Diagram } from "../../document/types";
import { formatNumber } from "../../ui/format";

interface Props {
  diagram: Diagram;
  /** The solver's values and ranges. Without them, parameters show as they were typed. */
  computed?: Schemas["ComputedParameter"][];
}

function Parameters({ diagram: { parameters = [] }, computed }: Props) {
  if (parameters.length === 0) return null;
  const known = new Map(computed?.map((own) => [own.id, own]));
  return (
    <table aria-label="Parameters">
      <thead>
        <tr>
          <th>Parameter</th>
          <th className="number">Value</th>
          <th>Distribution</th>
          <th>Source</th>
        </tr>
      </thead>
      <tbody>
        {parameters.map(({ id, value, distribution, unit, note }) => {
          const { value: number, low, high } = known.get(id) ?? {};
          return (
            <tr key={id}>
              <th scope="row">{id}</th>
              <td className="number">
                {formatCell(number ?? value ?? "the mean", 6)} {unit}
                {typeof value === "string" && number != null && (
                  <div className="quiet">{value}</div>
                )}
              </td>
              <td>
                {distribution}
                {low != null && (
                  <div className="quiet">
                    95% from {formatNumber(low, 3)} to {formatNumber(high, 3)}
                  </div>
                )}
              </td>
              <td className="quiet">{note}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

function Criteria({ diagram: { criteria = [], nodes } }: Props) {
  if (criteria.length === 0) return null;
  const utilitiesOf = (id: string) =>
    nodes.filter((node) => node.kind === "utility" && (node.criterion ?? criteria[0]?.id) === id);
  return (
    <table aria-label="Criteria">
      <thead>
        <tr>
          <th>Criterion</th>
          <th className="number">Weight</th>
          <th>Utilities</th>
        </tr>
      </thead>
      <tbody>
        {criteria.map(({ id, unit, weight }) => (
          <tr key={id}>
            <th scope="row">{unit ? `${id} (${unit})` : id}</th>
            <td className="number">{formatCell(weight ?? "none", 6)}</td>
            <td className="quiet">{utilitiesOf(id).map(titleOf).join(", ")}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** A model's parameters, criteria and risk tolerance, for a reader who cannot open it. */
export function NamedNumbers(props: Props) {
  const tolerance = props.diagram.risk_tolerance;
  return (
    <>
      <Parameters {...props} />
      <Criteria {...props} />
      {tolerance != null && <p>The risk tolerance is {formatCell(tolerance, 6)}.</p>}
    </>
  );
}
