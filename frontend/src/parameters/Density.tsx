import type { Schemas } from "../api/types";

interface Props {
  of: Schemas["ComputedParameter"];
  width: number;
  height: number;
}

/** The outline of a parameter's distribution, with a line at the value that rankings use. */
export function Density({ of: { points = [], discrete, value }, width, height }: Props) {
  const [first, last] = [points[0]?.[0], points.at(-1)?.[0]];
  if (first === undefined || last === undefined) return null;
  const across = (x: number) => 2 + ((width - 4) * (x - first)) / (last - first || 1);
  const places = points.map(([x, y]) => [across(x), height - (height - 1) * y]);
  const outline = discrete
    ? places.map(([x, y]) => `M${x},${height}V${y}`).join("")
    : `M2,${height}L${places.join("L")}V${height}`;
  return (
    <svg width={width} height={height} aria-hidden="true" style={{ flex: "none", float: "left" }}>
      <path d={outline} fill="var(--af-accent-fill)" stroke="var(--af-accent)" />
      {value !== null && <path d={`M${across(value)},0V${height}`} stroke="var(--af-text)" />}
    </svg>
  );
}
