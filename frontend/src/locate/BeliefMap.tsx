import { SegmentedControl, Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { useMemo, useState } from "react";
import type { Schemas } from "../api/types";
import { formatNumber } from "../ui/format";
import { Loaded } from "../ui/states";
import type { Asking } from "./asking";
import { ClusterMarks } from "./ClusterMarks";
import { closeUp, heatColour, heatLevel, projection, stretched } from "./geometry";
import classes from "./locate.module.css";
import { PictureFrame } from "./PictureFrame";
import { type Cluster, type Search, useBeliefMap } from "./searches";

type MapData = Schemas["BeliefMap"];
type Box = Schemas["Box"];
type Props = { search: Search; asking: Asking };

const INSET = { width: 96, height: 64 };
const MARGIN = 4;

export function BeliefMap({ search, asking }: Props) {
  const map = useBeliefMap(search);
  const [chosenZoom, setZoom] = useState<string>();
  const zoom = chosenZoom ?? (asking.finished ? "Whole site" : "Close up");
  const { ref, width, height } = useElementSize();
  const { clusters, leader } = search.state;
  const { finished } = asking;
  const view = useMemo(() => {
    const framed = zoom === "Close up" ? [...(finished ? [] : clusters), leader] : [];
    return map.data && viewOf(map.data, framed, width / height || 1);
  }, [map.data, zoom, finished, clusters, leader, width, height]);
  return (
    <PictureFrame
      heading={
        <Text size="sm" c="dimmed" truncate>
          {view && map.data && caption(map.data, view)}
        </Text>
      }
      controls={
        <SegmentedControl
          size="xs"
          aria-label="Zoom"
          data={["Close up", "Whole site"]}
          value={zoom}
          onChange={setZoom}
        />
      }
    >
      <div ref={ref} className={classes.stage}>
        <Loaded query={map}>
          {(data) =>
            view && width > 0 && <Drawing {...{ search, asking, data, view, width, height }} />
          }
        </Loaded>
      </div>
    </PictureFrame>
  );
}

/** A cluster's ground, with x in the units of y, as is everything that is drawn. */
const regionOf = ({ aspect, site }: MapData, { region }: Cluster) =>
  stretched(region ?? site, aspect);

function viewOf(data: MapData, framed: Cluster[], shape: number): Box {
  const clusters = framed.map((cluster) => ({ ...cluster, region: regionOf(data, cluster) }));
  return closeUp(clusters, stretched(data.site, data.aspect), shape);
}

function caption({ axes: [across, up, above], aspect }: MapData, view: Box): string {
  const { x, y } = stretched(view, 1 / aspect);
  const parts = [`${across} ${span(x)}`, up && `${up} ${span(y)}`, above && `seen along ${above}`];
  return parts.filter(Boolean).join(", ");
}

function span([low, high]: Box["x"]): string {
  const digits = 3 + Math.max(0, Math.ceil(Math.log10(Math.abs(high) / (high - low) || 1)));
  return `${formatNumber(low, digits)} to ${formatNumber(high, digits)}`;
}

interface DrawingProps extends Props {
  data: MapData;
  view: Box;
  width: number;
  height: number;
}

function Drawing({ search, asking, data, view, width, height }: DrawingProps) {
  const place = projection(view, width - 2 * MARGIN, height - 2 * MARGIN);
  const around = (cluster: Cluster, leastPixels: number) =>
    place(regionOf(data, cluster), leastPixels);
  const site = stretched(data.site, data.aspect);
  const ground = place(site);
  const frame = { x: 0, y: 0, width: width - 2 * MARGIN, height: height - 2 * MARGIN };
  const corner = { x: frame.width - INSET.width - MARGIN, y: MARGIN, ...INSET };
  const inset = projection(site, INSET.width, INSET.height);
  const zoomed = Math.max(ground.width / width, ground.height / height) > 1.05;
  const { leader, hidden } = search.state;
  return (
    <div role="img" aria-label="Map of where the item may be">
      <svg width={width} height={height} aria-hidden>
        <g transform={`translate(${MARGIN} ${MARGIN})`}>
          <Shading data={data} view={view} width={frame.width} height={frame.height} />
          <ClusterMarks
            asking={asking}
            areas={asking.clusters.map((cluster) => around(cluster, 1))}
            stacked={data.axes.length > 2}
            frame={frame}
            obstacles={zoomed ? [corner] : []}
          />
          {asking.finished && <rect {...around(leader, 14)} rx={2} className={classes.found} />}
          {hidden.map((item) => {
            const at = around(item, 16);
            return (
              <circle
                key={item.node}
                className={classes.hidden}
                cx={at.x + at.width / 2}
                cy={at.y + at.height / 2}
                r={Math.min(at.width / 2, 16) + 4}
              />
            );
          })}
          {zoomed && (
            <g transform={`translate(${corner.x} ${corner.y})`}>
              <rect {...inset(site, 6)} className={classes.insetSite} />
              <rect {...inset(view, 4)} className={classes.insetView} />
            </g>
          )}
        </g>
      </svg>
    </div>
  );
}

/**
 * One path for each shade, the darkest on top. They are worked out in pixels, since a browser draws
 * in single precision, which is too coarse for survey coordinates.
 */
function Shading({ data, view, width, height }: Omit<DrawingProps, keyof Props>) {
  const shades = useMemo(() => {
    const place = projection(view, width, height);
    const beliefs = data.cells.map((cell) => cell[4]);
    const greatest = Math.max(...beliefs);
    const paths = new Map<number, string>();
    for (const [index, [x0, x1, y0, y1]] of data.regions.entries()) {
      const level = heatLevel(beliefs[index] ?? 0, greatest);
      const at = place(stretched({ x: [x0, x1], y: [y0, y1] }, data.aspect), 4);
      const outline = `M${at.x} ${at.y}H${at.x + at.width}V${at.y + at.height}H${at.x}z`;
      paths.set(level, (paths.get(level) ?? "") + outline);
    }
    return [...paths].sort(([a], [b]) => a - b);
  }, [data, view, width, height]);
  return (
    <g shapeRendering="crispEdges">
      {shades.map(([level, path]) => (
        <path key={level} d={path} fill={heatColour(level)} />
      ))}
    </g>
  );
}
