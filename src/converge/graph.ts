import type { Declared } from "./declaration.ts";

/** For each object, those that come before it. */
export type Edges = ReadonlyMap<Declared, ReadonlySet<Declared>>;

const is =
  (kind: string) =>
  (declared: Declared): boolean =>
    declared.kind.kind === kind;
const referred = (declared: Declared): Declared[] => [...declared.references.values()];

function reachable(start: Declared, next: (declared: Declared) => Iterable<Declared>): Set<Declared> {
  const found = new Set([start]);
  for (const each of found) for (const other of next(each)) found.add(other);
  return found;
}

function group(objects: readonly Declared[], keys: (declared: Declared) => Iterable<Declared>): Edges {
  const groups = new Map<Declared, Set<Declared>>();
  for (const each of objects) for (const key of keys(each)) groups.set(key, (groups.get(key) ?? new Set()).add(each));
  return groups;
}

export function reversed(edges: Edges): Edges {
  return group([...edges.keys()], (each) => edges.get(each) ?? []);
}

/**
 * What the declarations say, and what the cloud needs though no handle says so: an object that leaves the choice of
 * subnet to the cloud waits for its network's subnets, and a floating IP for the router interfaces of its port's.
 */
export function edgesOf(objects: readonly Declared[]): Edges {
  const edges = new Map(objects.map((each) => [each, new Set(each.needs)]));
  const before = (declared: Declared): Iterable<Declared> => edges.get(declared) ?? [];
  const imply = (later: Declared, earlier: Iterable<Declared>): void => {
    // What the user ordered the other way round stays so.
    for (const each of earlier) if (!reachable(each, before).has(later)) edges.get(later)?.add(each);
  };

  const subnetsByNetwork = group(objects.filter(is("subnet")), referred);
  for (const each of objects.filter((object) => !is("subnet")(object))) {
    const chosen = new Set(referred(each).filter(is("subnet")).flatMap(referred));
    const open = referred(each).filter((network) => is("network")(network) && !chosen.has(network));
    for (const network of open) imply(each, subnetsByNetwork.get(network) ?? []);
  }

  const subnetsUnder = (declared: Declared): Declared[] =>
    [...reachable(declared, (each) => (is("router")(each) ? [] : before(each)))].filter(is("subnet"));
  const interfaces = objects.filter(is("router interface"));
  const interfacesBySubnet = group(interfaces, subnetsUnder);
  const unplaced = interfaces.filter((each) => subnetsUnder(each).length === 0);
  for (const address of objects.filter((each) => is("floating IP")(each) && "port_id" in each.args)) {
    const subnets = referred(address).flatMap(subnetsUnder);
    const serving = subnets.flatMap((subnet) => [...(interfacesBySubnet.get(subnet) ?? [])]);
    // Where ids are given as text, any interface may be the one.
    imply(address, subnets.length === 0 ? interfaces : serving.length > 0 ? serving : unplaced);
  }
  return edges;
}

/** Visits each object after those that come before it, `parallelism` at a time. Awaiting `prepared` takes no turn. */
export function walk(
  objects: readonly Declared[],
  edges: Edges,
  parallelism: number,
  visit: (declared: Declared) => Promise<void>,
  prepared: ReadonlyMap<Declared, Promise<unknown>> = new Map(),
): Promise<void> {
  const followers = reversed(edges);
  const waiting = new Map(objects.map((each) => [each, edges.get(each)?.size ?? 0]));
  const ready: Declared[] = [];
  let [started, finished] = [0, 0];
  return new Promise((resolve, reject) => {
    const enqueue = (declared: Declared): void => {
      Promise.resolve(prepared.get(declared)).then(() => {
        ready.push(declared);
        advance();
      }, reject);
    };
    const finish = (declared: Declared): void => {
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
