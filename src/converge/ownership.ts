// Tells which stack owns an object. The proof is a mark on it, a record of it, or a parent that has either.
import { createHash } from "node:crypto";
import { unlessFailed } from "../cloud/errors.ts";
import type { Kind } from "../schema/kind.ts";
import type { KeyValues, Listed } from "../schema/listing.ts";
import { isUnknown } from "../schema/values.ts";
import { KINDS } from "../services/converge.ts";
import type { Finder } from "./finder.ts";
import { markPlaceOf } from "./marks.ts";
import type { Records } from "./records.ts";
import type { ObjectReport } from "./report.ts";
import { tokenOn } from "./tokens.ts";

/** Whether the stack keeps records of this kind: its mark cannot be added later, or it has no mark and no parents. */
export const isRecorded = (kind: Kind): boolean => (kind.mark ? markPlaceOf(kind)?.immutable === true : !kind.parents);

/** The kind whose id an argument takes. */
export const kindIn = ({ resource }: Kind, field: string): Kind | undefined =>
  KINDS.find(({ kind }) => kind === resource.fields[field]?.spec.ref);

const digestOf = (value: unknown, length: number): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, length);

export interface OwnershipOptions {
  readonly stack: string;
  /** Unmarked objects become the stack's. */
  readonly adopts: boolean;
  /** The objects of this other stack become the stack's too. */
  readonly adoptsFrom: string | undefined;
  readonly userId: string;
}

export class Ownership {
  readonly stack: string;
  /** The ids of the objects that this run has created. */
  readonly created = new Set<string>();
  /** The ids of the objects that this run adopts. */
  readonly adopted = new Set<string>();
  readonly #options: OwnershipOptions;
  readonly #finder: Finder;
  readonly #load: () => Promise<Records>;
  #loaded: Promise<Records> | undefined;

  constructor(options: OwnershipOptions, finder: Finder, loadRecords: () => Promise<Records>) {
    this.stack = options.stack;
    this.#options = options;
    this.#finder = finder;
    this.#load = loadRecords;
  }

  /** Fetches the records early, if the kind will need it. */
  async prepare(kind: Kind): Promise<void> {
    if (isRecorded(kind)) await this.#records().catch(() => {});
  }

  /** The name of the stack that an object belongs to, if any. */
  async ownerOf(kind: Kind, listed: Listed): Promise<string | undefined> {
    const { id, values, row } = listed;
    if (kind.parents) return this.ownerOfParents(kind, values);
    const recorded = isRecorded(kind) ? (await this.#records()).stacksWith(this.#recordOf(kind, id, values)) : [];
    // A record outranks a mark that cannot be changed.
    const stacks = recorded.length > 0 ? recorded : ((row && markPlaceOf(kind)?.stacksIn(row)) ?? []);
    return stacks.includes(this.stack) ? this.stack : (stacks[0] ?? tokenOn(listed)?.stack);
  }

  /** This stack if one of the parents is its own, or is yet to be created by it. Otherwise any parent's stack. */
  async ownerOfParents(kind: Kind, values: KeyValues): Promise<string | undefined> {
    const parents = (kind.parents ?? []).map((field) => ({ id: values[field], parentKind: kindIn(kind, field) }));
    const isNew = (id: unknown): boolean =>
      isUnknown(id) || this.created.has(String(id)) || this.adopted.has(String(id));
    if (parents.some(({ id }) => isNew(id))) return this.stack;
    let other: string | undefined;
    for (const { id, parentKind } of parents) {
      if (!parentKind || typeof id !== "string") continue;
      const parent = await this.#finder.byId(parentKind.resource.definition, id);
      const owner = parent && (await this.ownerOf(parentKind, parent));
      if (owner === this.stack) return owner;
      other ??= owner;
    }
    return other;
  }

  markFor(owner: string | undefined): NonNullable<ObjectReport["mark"]> {
    return owner === this.stack ? "own" : owner === undefined ? "none" : "other";
  }

  /** A child is adopted only with its parent. */
  mayAdopt(kind: Kind, owner: string | undefined): boolean {
    const { adopts, adoptsFrom } = this.#options;
    return !kind.parents && owner !== this.stack && (owner === undefined ? adopts : owner === adoptsFrom);
  }

  async record(kind: Kind, id: string, values: KeyValues, former?: string): Promise<void> {
    const [records, record] = [await this.#records(), this.#recordOf(kind, id, values)];
    await records.add(this.stack, record);
    if (former !== undefined) await records.remove(former, [record]);
  }

  async forget(kind: Kind, id: string, values: KeyValues): Promise<void> {
    if (isRecorded(kind)) await (await this.#records()).remove(this.stack, [this.#recordOf(kind, id, values)]);
  }

  /** The write that removes the records of objects that are gone, if there are any. */
  async cleanup(): Promise<(() => Promise<void>) | undefined> {
    const records = this.#loaded && (await unlessFailed(this.#loaded));
    if (!records) return undefined;
    const stale: string[] = [];
    for (const kind of KINDS.filter(isRecorded)) {
      const held = records.of(this.stack).filter((record) => record.startsWith(this.#prefixOf(kind, {})));
      const listed = held.length > 0 && (await unlessFailed(this.#finder.all(kind.resource.definition)));
      if (!listed) continue;
      const live = new Set(listed.map(({ id, values }) => this.#recordOf(kind, id, values)));
      stale.push(...held.filter((record) => !live.has(record)));
    }
    return stale.length > 0 || records.hasEmptyEntry(this.stack) ? () => records.remove(this.stack, stale) : undefined;
  }

  #records(): Promise<Records> {
    this.#loaded ??= this.#load();
    return this.#loaded;
  }

  #prefixOf({ kind, namedPerUser }: Kind, values: KeyValues): string {
    const user = namedPerUser ? `${digestOf(values[namedPerUser.user] || this.#options.userId, 16)}:` : "";
    return `${kind.replaceAll(" ", "-")}:${user}`;
  }

  /** A record is a tag, and older releases of Neutron allow only 60 characters. */
  #recordOf(kind: Kind, id: string, values: KeyValues): string {
    const { namedPerUser } = kind;
    return this.#prefixOf(kind, values) + (namedPerUser ? digestOf([id, values[namedPerUser.content]], 32) : id);
  }
}
