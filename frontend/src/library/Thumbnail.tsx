import type { Outline } from "../api/library";

type Point = { x: number; y: number };

const [WIDTH, HEIGHT] = [260, 130];
const MARGIN = { x: 30, y: 20 };

const place = ({ x, y }: Point): Point => ({
  x: MARGIN.x + x * (WIDTH - 2 * MARGIN.x),
  y: MARGIN.y + y * (HEIGHT - 2 * MARGIN.y),
});

/** A diagram's outline in the canvas's shapes and colours, to know a model by at a glance. */
export function Thumbnail({ nodes, arcs }: Outline) {
  const points = nodes.map(place);
  const w = Math.max(3.5, Math.min(13, 36 / Math.sqrt(nodes.length)));
  const h = 0.6 * w;
  const outlines = {
    oval: `m${-w} 0a${w} ${h} 0 0 0 ${2 * w} 0a${w} ${h} 0 0 0 ${-2 * w} 0`,
    decision: `m${-w} ${-h}h${2 * w}v${2 * h}h${-2 * w}z`,
    utility: `m${-w} 0l${w / 2} ${-h}h${w}l${w / 2} ${h}l${-w / 2} ${h}h${-w}z`,
  };
  const at = (index: number) => `${points[index]?.x} ${points[index]?.y}`;
  return (
    <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} aria-hidden="true">
      <path
        d={arcs.map((ends) => `M${ends.map(at).join("L")}`).join("")}
        stroke="var(--af-arc)"
        strokeOpacity={0.5}
        strokeWidth={0.8}
      />
      {(["chance", "sensor", "decision", "utility"] as const).map((kind) => {
        const outline = outlines[kind === "chance" || kind === "sensor" ? "oval" : kind];
        return (
          <path
            key={kind}
            d={nodes
              .map((node, index) => (node.kind === kind ? `M${at(index)}${outline}` : ""))
              .join("")}
            fill={`var(--af-${kind}-fill)`}
            stroke={`var(--af-${kind})`}
            strokeWidth={1.1}
          />
        );
      })}
    </svg>
  );
}
