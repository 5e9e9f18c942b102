import { expect, test } from "vitest";
import { range } from "../document/lookup";
import { asDiagram } from "../document/types";
import { OUTLINE, partsOf, withSensorsInRows } from "./outline";

/** Half the width and half the height of a node with a long name. */
const REACH = { x: 55, y: 22 };

test.each(range(10).map((index) => index + 1))(
  "no arc to one of %i sensors passes behind a node",
  (count) => {
    const sensors = range(count).map((index) => ({
      id: `Test ${index}`,
      kind: "chance" as const,
      states: ["positive", "negative"],
      parents: ["Fault"],
      sensor: { cost: 1 },
    }));
    const diagram = withSensorsInRows(asDiagram({ nodes: [...OUTLINE.nodes, ...sensors] }));
    for (const sensor of partsOf(diagram).sensors) {
      const end = sensor.position ?? { x: 0, y: 0 };
      const crossed = diagram.nodes.filter(
        ({ id, position }) =>
          position &&
          id !== sensor.id &&
          id !== "Fault" &&
          range(100).some(
            (step) =>
              Math.abs((end.x * step) / 100 - position.x) < REACH.x &&
              Math.abs((end.y * step) / 100 - position.y) < REACH.y,
          ),
      );
      expect(sensor.position).toBeDefined();
      expect(crossed.map(({ id }) => id)).toEqual([]);
    }
  },
);
