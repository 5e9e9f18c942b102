/**
 * What a node or a state is, whatever it is called.
 *
 * Whatever has never been renamed needs no entry in the document: its name is its identity, and
 * the first rename writes that name down. So anything that was remembered by name, such as a
 * chosen set of sensors, still finds its node. `model/identity.py` reads documents the same way.
 */

import { at, findNode, statesOf } from "./lookup";
import type { Diagram, DiagramNode } from "./types";

/** An identity for a new node or state, which must not be taken for an earlier one of its name. */
export function newIdentity(): string {
  // `randomUUID` exists only on https pages, and a team's server may have none.
  const bytes = crypto.getRandomValues(new Uint8Array(6));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * An identity for each name, no two alike. A program may have copied a node whole, or reused a
 * name that is another's identity: the first written identity holds, and the other is new.
 */
function distinct(names: string[], written: (string | null | undefined)[]): string[] {
  const taken = new Set<string>();
  const claim = (identity: string) => {
    taken.add(identity);
    return identity;
  };
  const held = written.map((identity) => (identity && !taken.has(identity) ? claim(identity) : ""));
  return names.map((name, index) => {
    let identity = name;
    while (taken.has(identity)) identity += "+";
    return held[index] || claim(identity);
  });
}

interface Index {
  identities: Map<string, string>;
  nodes: Map<string, DiagramNode>;
}

const indexes = new WeakMap<DiagramNode[], Index>();

function indexOf({ nodes }: Diagram): Index {
  const known = indexes.get(nodes);
  if (known) return known;
  const identities = distinct(
    nodes.map(({ id }) => id),
    nodes.map(({ identity }) => identity),
  );
  const index = {
    identities: new Map(nodes.map(({ id }, place) => [id, at(identities, place)])),
    nodes: new Map(nodes.map((node, place) => [at(identities, place), node])),
  };
  indexes.set(nodes, index);
  return index;
}

/** What to store in order to find the node `id` again after it is renamed. */
export function identityOf(diagram: Diagram, id: string): string {
  return indexOf(diagram).identities.get(id) ?? id;
}

/** The node with this identity; undefined if it was removed. */
export function findByIdentity(diagram: Diagram, identity: string): DiagramNode | undefined {
  return indexOf(diagram).nodes.get(identity);
}

/** The present ids of stored identities, without those whose nodes were removed. */
export function idsOfIdentities(diagram: Diagram, identities: readonly string[]): string[] {
  return identities.flatMap((identity) => findByIdentity(diagram, identity)?.id ?? []);
}

/** The identities of a node's states, in their order. They are unique within the node only. */
export function stateIdentities(node: DiagramNode | undefined): string[] {
  if (!node || node.kind === "utility") return [];
  const written = new Map(Object.entries(node.state_identities ?? {}));
  return distinct(
    node.states,
    node.states.map((state) => written.get(state)),
  );
}

export function identityOfState(node: DiagramNode | undefined, state: string): string {
  return stateIdentities(node)[statesOf(node).indexOf(state)] ?? state;
}

/** The present name of a state; undefined if it was removed. */
export function findStateByIdentity(node: DiagramNode | undefined, identity: string) {
  return statesOf(node)[stateIdentities(node).indexOf(identity)];
}

/** What `to` calls the node that `from` calls `id`; undefined if `to` lacks it. */
export function followNode(from: Diagram, to: Diagram, id: string): string | undefined {
  return findNode(from, id) && findByIdentity(to, identityOf(from, id))?.id;
}

/** What `to` calls a state of the node that `from` calls `id`; undefined if `to` lacks it. */
export function followState(from: Diagram, to: Diagram, id: string, state: string) {
  const node = findByIdentity(to, identityOf(from, id));
  return findStateByIdentity(node, identityOfState(findNode(from, id), state));
}

/** The field `state_identities` for these states, which lists only what their names do not say. */
export function writtenStateIdentities(states: string[], identities: string[]) {
  const pairs = states.map((state, index) => [state, at(identities, index)] as const);
  const differing = pairs.filter(([state, identity]) => state !== identity);
  return differing.length > 0 ? Object.fromEntries(differing) : undefined;
}
