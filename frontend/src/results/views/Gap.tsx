/** How much better than the best set found any set could be. It narrows while a search runs. */

import type { Schemas } from "../../api/types";
import { formatNumber } from "../../ui/format";

interface Props {
  /** The net value of the best set found. */
  found: number;
  of: Pick<Schemas["Selection"], "upper_bound" | "perfect_information">;
}

export function Gap({ found, of: { upper_bound, perfect_information } }: Props) {
  const left = upper_bound - found;
  // Required sensors may cost more than they give, so the bar starts below zero if it has to.
  const least = Math.min(found, 0);
  const span = Math.max(perfect_information, upper_bound) - least;
  if (!(left > 0 && span > 0)) return null;
  const width = (amount: number) => ({ width: `${(100 * amount) / span}%` });
  return (
    <div className="gap">
      <div className="track" aria-hidden>
        <span className="found" style={width(found - least)} />
        <span className="open" style={width(left)} />
      </div>
      <p className="row quiet">
        <span>
          <span className="key found" /> Net value found
        </span>
        <span>
          <span className="key open" /> At most {formatNumber(left, 3)} more to gain
        </span>
        {upper_bound < perfect_information && (
          <span>
            <span className="key ruled-out" /> Ruled out
          </span>
        )}
      </p>
    </div>
  );
}
