/** The sets and the number that the analyst has picked, in the names that a revision gives them. */

import {
  findByIdentity,
  findStateByIdentity,
  identityOf,
  identityOfState,
  idsOfIdentities,
} from "../../document/identity";
import { findNode } from "../../document/lookup";
import { identityOfParameter } from "../../document/parameters";
import type { Diagram } from "../../document/types";
import { useWorkspace } from "../../workspace";
import { namesNumberOf, type Parameter } from "../ParameterPicker";
import type { Choice } from "../views/types";
import { purchasable } from "./fields";
import { useSavedResults } from "./saved";

export const identitiesOf = (diagram: Diagram, ids: string[]) =>
  ids.map((id) => identityOf(diagram, id));

/** The ids of those stored sensors that can still be bought. */
export function sensorsOf(diagram: Diagram, identities: string[]): string[] {
  const offered = new Set(purchasable(diagram).map(({ id }) => id));
  return idsOfIdentities(diagram, identities).filter((id) => offered.has(id));
}

/** Gives the choice for the open model, or for the revision that a stale result is about. */
export function useChoice(): (diagram?: Diagram) => Required<Choice> {
  const document = useWorkspace((state) => state.document);
  const [{ chosen }, save] = useSavedResults();
  return (diagram = document) => ({
    chosen: chosen && sensorsOf(diagram, chosen),
    onChoose: (sensors) => save({ chosen: identitiesOf(diagram, sensors) }),
  });
}

type Translate = (node: string, state: string) => [node: string, state: string];

function translated(parameter: Parameter, translate: Translate): Parameter {
  const { kind, id, state, given = {} } = parameter;
  if (id == null || kind === "setup") return parameter;
  const [node, own] = translate(id, state ?? "");
  const parents = Object.entries(given).map((parent) => translate(...parent));
  return { kind, id: node, state: state && own, given: Object.fromEntries(parents) };
}

export function parameterByIdentities(diagram: Diagram, parameter: Parameter): Parameter {
  if (parameter.kind === "parameter") {
    const named = diagram.parameters?.find(({ id }) => id === parameter.id);
    return { kind: "parameter", id: named && identityOfParameter(named) };
  }
  return translated(parameter, (id, state) => [
    identityOf(diagram, id),
    identityOfState(findNode(diagram, id), state),
  ]);
}

/** A stored parameter in today's names; undefined if the model has that number no more. */
export function parameterByNames(diagram: Diagram, stored: Parameter): Parameter | undefined {
  if (stored.kind === "parameter") {
    const named = diagram.parameters?.find((own) => identityOfParameter(own) === stored.id);
    return named && { kind: "parameter", id: named.id };
  }
  const parameter = translated(stored, (identity, state) => {
    const node = findByIdentity(diagram, identity);
    return [node?.id ?? "", findStateByIdentity(node, state) ?? ""];
  });
  return namesNumberOf(diagram, parameter) ? parameter : undefined;
}
