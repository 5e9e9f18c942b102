import type { Asking } from "./asking";
import { BADGE_RADIUS, placeBadges } from "./badges";
import { meet, type Rect } from "./geometry";
import classes from "./locate.module.css";
import type { Cluster } from "./searches";

interface Props {
  asking: Asking;
  /** Where each cluster of the query lies, in pixels. */
  areas: Rect[];
  /** Items differ in height too, so that a place on the map does not tell its cluster. */
  stacked: boolean;
  frame: Rect;
  obstacles: Rect[];
}

/** The outlines of a query's clusters, and above them all their numbers. */
export function ClusterMarks({ asking, areas, stacked, frame, obstacles }: Props) {
  const badges = placeBadges(areas, frame, obstacles);
  const isLit = (index: number) => asking.pointed === index || asking.ticked.includes(index);
  /** The list beside the map has a button for each, which serves the keyboard. */
  const answering = (index: number) => ({
    role: "button",
    "aria-label": `Cluster ${index + 1}`,
    "data-live": !asking.locked || undefined,
    onPointerEnter: () => asking.point(index),
    onPointerLeave: () => asking.point(undefined),
    onClick: () => asking.pick(index),
  });
  const marks = asking.clusters.map((cluster, index) => ({
    ...cluster,
    index,
    area: areas[index],
    badge: badges[index],
    lit: isLit(index) || undefined,
  }));
  // Items at one point may be in different clusters, and then share their ground.
  const isAlone = (index: number, box: Cluster["box"]) =>
    !stacked &&
    !marks.some((other) => other.index !== index && box && other.box && meet(box, other.box));
  return (
    <>
      {marks.map(({ node, name, index, box, area, lit }) => (
        <rect
          key={node}
          {...area}
          rx={2}
          className={classes.region}
          data-lit={lit}
          {...(isAlone(index, box) && answering(index))}
        >
          <title>{name}</title>
        </rect>
      ))}
      {marks.map(
        ({ node, badge }) =>
          badge?.anchor && (
            <line
              key={node}
              className={classes.leader}
              x1={badge.x}
              y1={badge.y}
              x2={badge.anchor.x}
              y2={badge.anchor.y}
            />
          ),
      )}
      {marks.map(
        ({ node, name, index, badge, lit }) =>
          badge && (
            <g key={node} className={classes.badge} data-lit={lit} {...answering(index)}>
              <title>{name}</title>
              <circle cx={badge.x} cy={badge.y} r={BADGE_RADIUS} />
              <text x={badge.x} y={badge.y}>
                {index + 1}
              </text>
            </g>
          ),
      )}
    </>
  );
}
