import type { Schemas } from "../../api/types";
import { formatNumber } from "../../ui/format";
import { MethodBadge, ResultFrame, SensorChips } from "./parts";
import type { ViewProps } from "./types";
import { valueName } from "./units";
import { amounts } from "./words";

interface Props extends ViewProps<"tornado"> {
  onPick?: (parameter: Schemas["TornadoBar"]["parameter"]) => void;
}

export function TornadoView({ result, diagram, onPick }: Props) {
  const { bars, value, unit } = result;
  const nets = bars.flatMap((bar) => [bar.net_at_low, bar.net_at_high]);
  const reach = Math.max(...nets.map((net) => Math.abs(net - value.net)), Number.MIN_VALUE);
  const amount = amounts(Math.abs(value.net) + reach);
  const span = (net: number) => ({
    left: `${50 + (50 * Math.min(net - value.net, 0)) / reach}%`,
    width: `${(50 * Math.abs(net - value.net)) / reach}%`,
  });
  return (
    <ResultFrame result={result}>
      <div className="row">
        <SensorChips diagram={diagram} sensors={value.sensors} most={12} />
        <MethodBadge value={value} />
      </div>
      {bars.length > 0 && (
        <table aria-label="Effect of each number">
          <thead>
            <tr>
              <th>
                Number <span className="key lowered" /> lowered <span className="key raised" />{" "}
                raised
              </th>
              <th colSpan={3} style={{ textAlign: "center" }}>
                {valueName(unit, diagram)}, now {amount(value.net)}
              </th>
            </tr>
          </thead>
          <tbody>
            {bars.map(({ parameter, label, low, high, net_at_low, net_at_high }) => (
              <tr
                key={JSON.stringify(parameter)}
                className={onPick && "choosable"}
                onClick={() => onPick?.(parameter)}
              >
                <th scope="row">
                  {onPick ? (
                    <button type="button" className="plain" title="Sweep this number">
                      <Name label={label} low={low} high={high} />
                    </button>
                  ) : (
                    <Name label={label} low={low} high={high} />
                  )}
                </th>
                <td className="number quiet narrow">
                  {amount(Math.min(net_at_low, net_at_high, value.net))}
                </td>
                <td style={{ width: "30%", paddingInline: 0 }}>
                  <div
                    className={
                      (net_at_low - value.net) * (net_at_high - value.net) > 0
                        ? "swing one-sided"
                        : "swing"
                    }
                    role="img"
                    aria-label={`${amount(net_at_low)} if lowered, ${amount(net_at_high)} if raised`}
                  >
                    <span className="lowered" style={span(net_at_low)} />
                    <span className="raised" style={span(net_at_high)} />
                    <span className="axis" style={{ left: "50%" }} />
                  </div>
                </td>
                <td className="number quiet narrow">
                  {amount(Math.max(net_at_low, net_at_high, value.net))}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </ResultFrame>
  );
}

function Name({ label, low, high }: Pick<Schemas["TornadoBar"], "label" | "low" | "high">) {
  const [subject, ...circumstances] = label.split(/(?= when )/);
  return (
    <>
      {subject}
      <span className="quiet">
        {circumstances}
        <br />
        {formatNumber(low)} to {formatNumber(high)}
      </span>
    </>
  );
}
