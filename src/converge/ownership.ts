// Tells which stack owns an object. The proof is a mark on it, a record of it, or a parent that has either.
import type { Kind } from "../schema/kind.ts";
import type { KeyValues, Listed } from "../schema/listing.ts";
import { isUnknown } from "../schema/values.ts";
import { KINDS } from "../services/converge.ts";
import type { Finder } from "./finder.ts";
import { markPlaceOf, UNNAMED } from "./marks.ts";
import { objectPrefix, objectRecords } from "./record-names.ts";
import type { Records } from "./records.ts";
import type { ObjectReport } from "./report.ts";
import { tokenOn } from "./tokens.ts";

/** Whether the stack keeps records of this kind: its mark cannot be added later, or it has no mark and no parents. */
export const isRecorded = (kind: Kind): boolean => (kind.mark ? markPlaceOf(kind)?.immutable === true : !kind.parents);

/** The kind whose id an argument takes. */
export const kindIn = ({ resource }: Kind, field: string): Kind | undefined =>
  KINDS.find(({ kind }) => kind === resource.fields[field]?.spec.ref);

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
  readonly created: Set<string>;
  /** The ids of the objects that this run adopts. */
  readonly adopted = new Set<string>();
  /** The ids of the servers that this run has deleted for their successors. */
  readonly replaced = new Set<string>();
  readonly #options: OwnershipOptions;
  readonly #finder: Finder;
  readonly #load: () => Promise<Records>;
  #loaded: Promise<Records> | undefined;

  constructor(
    options: OwnershipOptions,
    finder: Finder,
    loadRecords: () => Promise<Records>,
    created = new Set<string>(),
  ) {
    this.created = created;
    this.stack = options.stack;
    this.#options = options;
    this.#finder = finder;
    this.#load = loadRecords;
  }

  /** Fetches the records early, if the kind will need it. */
  async prepare(kind: Kind): Promise<void> {
    if (this.prunes || isRecorded(kind) || kind.replaceable) await this.records().catch(() => {});
  }

  /** The name of the stack that an object belongs to, if any. */
  async ownerOf(kind: Kind, listed: Listed): Promise<string | undefined> {
    const { id, values } = listed;
    if (kind.parents) return this.ownerOfParents(kind, values);
    const [record = ""] = isRecorded(kind) ? this.recordsOf(kind, id, values) : [];
    const recorded = record ? (await this.records()).stacksWith(record) : [];
    const row = await this.#finder.lists.rowOf(kind, listed);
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
      const parent = await this.#finder.lists.byId(parentKind, id);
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

  /** The records that can stand for an object. */
  recordsOf(kind: Kind, id: string, values: KeyValues): string[] {
    return objectRecords(kind, id, values, this.#options.userId);
  }

  /** The stack's records of objects of a kind. */
  async heldRecords(kind: Kind): Promise<string[]> {
    const prefix = objectPrefix(kind, {}, this.#options.userId);
    return (await this.records()).of(this.stack).filter((record) => record.startsWith(prefix));
  }

  async record(kind: Kind, id: string, values: KeyValues, former?: string): Promise<void> {
    const [records, texts] = [await this.records(), this.recordsOf(kind, id, values).slice(0, 1)];
    await records.add(this.stack, texts);
    if (former !== undefined) await records.remove(former, texts);
  }

  async forget(kind: Kind, id: string, values: KeyValues): Promise<void> {
    if (!isRecorded(kind) && !(kind.parents && this.prunes)) return;
    await (await this.records()).remove(this.stack, this.recordsOf(kind, id, values));
  }

  /** A stack with no name shares its mark with every other such stack, so it cannot tell what it has dropped. */
  get prunes(): boolean {
    return this.stack !== UNNAMED;
  }

  /** Whether the run has had a use for the records. */
  get hasRecords(): boolean {
    return this.#loaded !== undefined;
  }

  records(): Promise<Records> {
    this.#loaded ??= this.#load();
    return this.#loaded;
  }
}
