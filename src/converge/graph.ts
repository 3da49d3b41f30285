import type { DependencyGraph } from "../schema/kind.ts";
import { KINDS } from "../services/converge.ts";
import type { DeclaredObject } from "./declaration.ts";

/** For each object, those that come before it. */
export type Edges = ReadonlyMap<DeclaredObject, ReadonlySet<DeclaredObject>>;

function reachable(
  start: DeclaredObject,
  next: (declared: DeclaredObject) => Iterable<DeclaredObject>,
): Set<DeclaredObject> {
  const found = new Set([start]);
  for (const each of found) for (const other of next(each)) found.add(other);
  return found;
}

export function reversed(edges: Edges): Edges {
  const dependants = new Map<DeclaredObject, Set<DeclaredObject>>();
  for (const [later, earlier] of edges) {
    for (const each of earlier) dependants.set(each, (dependants.get(each) ?? new Set()).add(later));
  }
  return dependants;
}

/** The dependencies that the declarations state, those that are `observed` in the cloud, and those that the kinds add. */
export function edgesOf(objects: readonly DeclaredObject[], observed: Edges = new Map()): Edges {
  const edges = new Map(objects.map((each) => [each, new Set(each.dependencies)]));
  const before = (declared: DeclaredObject): Iterable<DeclaredObject> => edges.get(declared) ?? [];
  const graph: DependencyGraph<DeclaredObject> = {
    nodes: objects,
    references: (declared) => [...declared.references.values(), ...(observed.get(declared) ?? [])],
    withDependencies: (declared, stopsAt) => [...reachable(declared, (each) => (stopsAt(each) ? [] : before(each)))],
    addDependencies(later, earlier) {
      for (const each of earlier) if (!reachable(each, before).has(later)) edges.get(later)?.add(each);
    },
  };
  for (const [later, earlier] of observed) graph.addDependencies(later, earlier);
  for (const kind of KINDS) kind.addImplicitDependencies?.(graph);
  return edges;
}

/**
 * Visits each object after those that come before it, `parallelism` at a time. An object also waits for its promise in
 * `prepared`, and does not count towards `parallelism` while it does.
 */
export function walk(
  objects: readonly DeclaredObject[],
  edges: Edges,
  parallelism: number,
  visit: (declared: DeclaredObject) => Promise<void>,
  prepared: ReadonlyMap<DeclaredObject, Promise<unknown>> = new Map(),
): Promise<void> {
  const followers = reversed(edges);
  const included = new Set(objects);
  const before = (each: DeclaredObject): DeclaredObject[] =>
    [...(edges.get(each) ?? [])].filter((one) => included.has(one));
  const waiting = new Map(objects.map((each) => [each, before(each).length]));
  const ready: DeclaredObject[] = [];
  let [started, finished] = [0, 0];
  return new Promise((resolve, reject) => {
    const enqueue = (declared: DeclaredObject): void => {
      Promise.resolve(prepared.get(declared)).then(() => {
        ready.push(declared);
        advance();
      }, reject);
    };
    const finish = (declared: DeclaredObject): void => {
      finished++;
      for (const follower of followers.get(declared) ?? []) {
        const left = (waiting.get(follower) ?? 0) - 1;
        waiting.set(follower, left);
        if (left === 0) enqueue(follower);
      }
      advance();
    };
    const advance = (): void => {
      for (const next of ready.slice(started, finished + parallelism)) {
        started++;
        visit(next).then(() => finish(next), reject);
      }
      if (finished === objects.length) resolve();
    };
    for (const each of objects) if (waiting.get(each) === 0) enqueue(each);
    advance();
  });
}
