// Pairs the journal's entries with the addresses that a plan would create.
//
// An entry fits an address if their arguments are equal. Identical siblings fit each other's addresses, so where an
// argument holds a value that the cloud chose for another entry, that entry must be at the address which the argument
// refers to. Dependants are placed first, and take their parents along.
import { groupBy } from "../group-by.ts";
import type { Entry, Leaves, Login } from "../journal/format.ts";

export interface Lost extends Entry {
  readonly login: Login;
}

interface Origin {
  readonly entry: Lost;
  readonly attribute: string;
}

/** A create in the plan, all of whose arguments are known. */
export interface Target {
  readonly address: string;
  readonly type: string;
  readonly login: Login;
  readonly variant: string;
  readonly arguments: readonly { path: string; hash: string; from?: { address: string; attribute: string } }[];
}

export type Placement = Map<Lost, string>;

/** By hash, the entry for which the cloud chose a value. One that several show, such as a status, has no origin. */
export function originsOf(entries: readonly Lost[]): Map<string, Origin> {
  const shown = entries.flatMap((entry) =>
    (entry.evidence ? (entry.shows ?? []) : []).map(([attribute, hash]) => ({ entry, attribute, hash })),
  );
  const origins = new Map<string, Origin>();
  for (const [hash, all] of groupBy(shown, (each) => each.hash)) {
    const isOwn = all.every(({ entry }) => entry === all[0]?.entry);
    const origin = all.find(({ attribute }) => attribute === "id") ?? (isOwn ? all[0] : undefined);
    if (origin) origins.set(hash, origin);
  }
  return origins;
}

export const parentsOf = (entry: Lost, origins: ReadonlyMap<string, Origin>): Lost[] =>
  entry.arguments.flatMap(([, hash]) => origins.get(hash)?.entry ?? []).filter((parent) => parent !== entry);

/** The arguments of a plan that was made with the entries imported as in `trial`. */
export function withReferences(
  args: Leaves,
  origins: ReadonlyMap<string, Origin>,
  trial: Placement,
): Target["arguments"] {
  return args.map(([path, hash]) => {
    const origin = origins.get(hash);
    const address = origin && trial.get(origin.entry);
    return origin && address ? { path, hash, from: { address, attribute: origin.attribute } } : { path, hash };
  });
}

export class Placer {
  readonly placement: Placement = new Map();
  readonly #taken = new Set<string>();
  readonly #order: Lost[] = [];
  readonly #targets: ReadonlyMap<string, Target>;
  readonly #origins: ReadonlyMap<string, Origin>;
  readonly #alike: Map<string, Target[]>;

  constructor(targets: ReadonlyMap<string, Target>, origins: ReadonlyMap<string, Origin>) {
    this.#targets = targets;
    this.#origins = origins;
    this.#alike = groupBy(targets.values(), (target) =>
      this.#matchKey(
        target,
        target.arguments.map(({ path, hash }) => [path, hash]),
      ),
    );
  }

  /** The addresses that the entry fits, given what is placed. */
  options(entry: Lost): string[] {
    const mark = this.#order.length;
    const fits = (address: string): boolean => {
      const result = this.#bind(entry, address);
      this.#undo(mark);
      return result;
    };
    return (this.#alike.get(this.#matchKey(entry, entry.arguments)) ?? []).map(({ address }) => address).filter(fits);
  }

  /**
   * Entries with one option go first, then dependants, then parents, then the rest. Within each group fewer options and
   * a known id come first. `rank` orders an entry's addresses, lowest first.
   */
  place(entries: readonly Lost[], rank: (entry: Lost, address: string) => number): Placement {
    const parents = new Set(entries.flatMap((entry) => parentsOf(entry, this.#origins)));
    const hasParent = (entry: Lost): boolean => parentsOf(entry, this.#origins).length > 0;
    const choices = entries.toReversed().map((entry) => ({ entry, options: this.options(entry) }));
    const turn = ({ entry, options }: (typeof choices)[number]): number =>
      options.length === 1
        ? 0
        : options.length + (hasParent(entry) ? 0 : parents.has(entry) ? 1e6 : 2e6) + (entry.importId ? 0 : 0.5);
    for (const { entry, options } of choices.sort((one, other) => turn(one) - turn(other))) {
      if (this.placement.has(entry)) continue;
      options.sort((one, other) => rank(entry, one) - rank(entry, other)).some((address) => this.#bind(entry, address));
    }
    return this.placement;
  }

  /** Equal for an entry and each address that it may fit. */
  #matchKey({ type, login }: Lost | Target, args: Leaves): string {
    const parts = args.map(([path, hash]) => `${path}=${this.#origins.has(hash) ? "" : hash}`);
    return JSON.stringify([type, login.host, login.scope, login.region, parts.sort()]);
  }

  #bind(entry: Lost, address: string): boolean {
    if (this.placement.has(entry)) return this.placement.get(entry) === address;
    const target = this.#targets.get(address);
    if (
      !target ||
      this.#taken.has(address) ||
      !this.#alike.get(this.#matchKey(entry, entry.arguments))?.includes(target)
    )
      return false;
    const mark = this.#order.length;
    this.placement.set(entry, address);
    this.#taken.add(address);
    this.#order.push(entry);
    const unused = new Set(target.arguments);
    const fits = entry.arguments.every(([path, hash]) => {
      const origin = this.#origins.get(hash);
      const partner = [...unused].find(({ from, ...leaf }) => {
        if (leaf.path !== path) return false;
        return from && origin
          ? from.attribute === origin.attribute && this.#bind(origin.entry, from.address)
          : leaf.hash === hash;
      });
      return partner !== undefined && unused.delete(partner);
    });
    if (!fits) this.#undo(mark);
    return fits;
  }

  #undo(mark: number): void {
    for (const entry of this.#order.splice(mark)) {
      this.#taken.delete(this.placement.get(entry) ?? "");
      this.placement.delete(entry);
    }
  }
}
