/** Adding, renaming and removing the criteria that utilities count towards. */

import { at, freeName, titleOfId } from "./lookup";
import { type Criterion, type Diagram, EditError } from "./types";

export const criteriaOf = (diagram: Diagram): Criterion[] => diagram.criteria ?? [];

/** A model with no criteria counts gains of money, and they become its first. */
export function addCriterion(diagram: Diagram): Diagram {
  const criteria = diagram.criteria?.length ? diagram.criteria : [{ id: "Money", weight: 1 }];
  const id = freeName("Effect", new Set(criteria.map((own) => own.id)));
  return { ...diagram, criteria: [...criteria, { id }] };
}

export function updateCriterion(diagram: Diagram, index: number, change: Partial<Criterion>) {
  const criteria = criteriaOf(diagram);
  const old = at(criteria, index);
  const { id = old.id } = change;
  if (id !== old.id && (!id || criteria.some((own) => own.id === id))) {
    throw new EditError("Give the criterion a name that no other has.");
  }
  const nodes = diagram.nodes.map((node) =>
    node.kind === "utility" && node.criterion === old.id ? { ...node, criterion: id } : node,
  );
  return { ...diagram, nodes, criteria: criteria.with(index, { ...old, ...change }) };
}

/** Refused while a utility counts towards it, which would then be added to the money. */
export function removeCriterion(diagram: Diagram, index: number): Diagram {
  const { id } = at(criteriaOf(diagram), index);
  const user = diagram.nodes.find((node) => node.kind === "utility" && node.criterion === id);
  if (user) {
    throw new EditError(
      `“${titleOfId(diagram, user.id)}” counts towards “${id}”. Give it another criterion, or delete it, first.`,
    );
  }
  return { ...diagram, criteria: criteriaOf(diagram).toSpliced(index, 1) };
}
