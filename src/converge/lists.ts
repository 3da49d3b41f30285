// The lists of one run, each asked for once and as narrowly as its service allows.
import { setImmediate } from "node:timers/promises";
import type { Account } from "../cloud/account.ts";
import type { Cloud } from "../cloud/cloud.ts";
import type { Row } from "../cloud/rest/collection.ts";
import { isAbsent } from "../schema/identity.ts";
import type { FieldFilter, Kind } from "../schema/kind.ts";
import { collect, type KeyValues, type Listed, type Narrowing } from "../schema/listing.ts";
import { mapValues } from "../schema/values.ts";
import { markForms } from "./marks.ts";
import { tokenOn, withoutToken } from "./tokens.ts";

const LIST_TIMEOUT_MS = 5 * 60_000;

/** What a stack is going to look for. Without it, every list is whole. */
export interface StackSearch {
  readonly stack: string;
  /** The texts that its declarations give in a field, so that one request can ask for all. */
  declared(kind: Kind, field: string): readonly string[];
  /** The ids of the objects that the run has created. Nothing of the stack's refers to them yet. */
  readonly created: ReadonlySet<string>;
}

/** Where to list: below a parent, and for a project. */
interface Place {
  readonly parent?: string | undefined;
  readonly projectId?: string | undefined;
}

/** The values that the next request of one filter asks for, and the answers so far. */
interface Batch {
  waiting: Set<string> | undefined;
  next: Promise<Listed[]>;
  readonly answers: Map<string, Promise<Listed[]>>;
}

/** The project that the arguments name. */
export function projectIn({ tenant_id, project_id }: KeyValues): string | undefined {
  return [tenant_id, project_id].find((id): id is string => typeof id === "string" && id !== "");
}

function cached<T>(cache: Map<string, T>, key: unknown[], make: () => T): T {
  const text = JSON.stringify(key);
  const value = cache.get(text) ?? make();
  cache.set(text, value);
  return value;
}

export class Lists {
  readonly projectId: string | undefined;
  readonly #account: Account;
  readonly #search: StackSearch | undefined;
  readonly #lists = new Map<string, Promise<Listed[]>>();
  readonly #batches = new Map<string, Batch>();
  readonly #rows = new Map<string, Promise<Row | undefined>>();
  readonly #seen = new Map<string, Listed>();

  constructor(account: Account, projectId: string | undefined, search: StackSearch | undefined) {
    this.#account = account;
    this.projectId = projectId;
    this.#search = search;
  }

  /** At least the project's objects of a kind, under every parent. */
  all(kind: Kind): Promise<Listed[]> {
    const query = this.#search && kind.filters?.all;
    return this.#list(kind, { projectId: this.projectId }, query && { query });
  }

  /** The objects of a kind in every project that the login can see. */
  everywhere(kind: Kind): Promise<Listed[]> {
    return this.#list(kind, {});
  }

  /** What the kind's filter for the stack's mark selects, if it has one. */
  marked(kind: Kind): Promise<Listed[]> | undefined {
    const query = this.#search && kind.filters?.marked?.(markForms(this.#search.stack));
    return query && this.#list(kind, {}, { query });
  }

  /** At least the objects that have these values in these fields. */
  async withKey(kind: Kind, fields: readonly string[], values: KeyValues, parent = ""): Promise<Listed[]> {
    const { keys, fields: specs } = kind.resource.definition;
    // Each parent costs a request, so an administrator's run skips the parents of other projects.
    const projectId = projectIn(values) ?? (keys.parent && !parent ? this.projectId : undefined);
    const place = { parent: parent || undefined, projectId };
    for (const field of this.#search ? fields : []) {
      const [filter, value] = [kind.filters?.by?.[field], values[field]];
      if (!filter || typeof value !== "string" || value === "") continue;
      if (specs[field]?.spec.ref && this.#search?.created.has(value)) return [];
      return filter === "id" ? this.#list(kind, place, { id: value }) : this.#batch(kind, place, field, filter, value);
    }
    return this.#list(kind, place);
  }

  async byId(kind: Kind, id: string): Promise<Listed | undefined> {
    const key = `${kind.kind} ${id}`;
    const isDirect = this.#search && !kind.filters?.collection;
    if (!this.#seen.has(key)) await (isDirect ? this.#list(kind, {}, { id }) : this.#list(kind, {}));
    return this.#seen.get(key);
  }

  /** The row that shows an object's mark. */
  async rowOf(kind: Kind, { id, row }: Listed): Promise<Row | undefined> {
    const { markedRow } = kind;
    return markedRow ? cached(this.#rows, [kind.kind, id], () => markedRow(this.#begin(), id)) : row;
  }

  /** Starts the list that a declaration will need first, so that it does not wait for the object's dependencies. */
  async prepare(kind: Kind, args: KeyValues, mayWrite: boolean): Promise<void> {
    const { keys } = kind.resource.definition;
    const fields = keys.by.flat().filter((field) => kind.filters?.by?.[field] && field in args);
    const isKnown = fields.every((field) => typeof args[field] === "string");
    const marked = mayWrite ? this.marked(kind) : undefined;
    await (marked ?? (isKnown && !keys.parent ? this.withKey(kind, fields, args) : undefined))?.catch(() => {});
  }

  /** One request serves the values that are wanted at about the same time, and the declared ones not yet seen. */
  #batch(kind: Kind, place: Place, field: string, filter: FieldFilter, value: string): Promise<Listed[]> {
    const fresh = (): Batch => ({ waiting: undefined, next: Promise.resolve([]), answers: new Map() });
    const batch = cached(this.#batches, [kind.kind, place, field], fresh);
    const known = batch.answers.get(value);
    if (known) return known;
    if (!batch.waiting) {
      const waiting = new Set<string>();
      const spell = kind.resource.fields[field]?.spec.canonical ?? String;
      batch.waiting = waiting;
      batch.next = setImmediate().then(async () => {
        batch.waiting = undefined;
        const queries = filter([...waiting].map((text) => spell(text)));
        return (await Promise.all(queries.map((query) => this.#list(kind, place, { query })))).flat();
      });
      for (const text of place.parent ? [] : this.#unseen(kind, field)) this.#join(batch, text);
    }
    this.#join(batch, value);
    return batch.next;
  }

  #join({ waiting, next, answers }: Batch, value: string): void {
    if (answers.has(value)) return;
    waiting?.add(value);
    answers.set(value, next);
  }

  #unseen(kind: Kind, field: string): string[] {
    const ofKind = [...this.#seen].filter(([key, { id }]) => key === `${kind.kind} ${id}`);
    const seen = new Set(ofKind.map(([, { values }]) => values[field]));
    return this.#search?.declared(kind, field).filter((text) => !seen.has(text)) ?? [];
  }

  #list(kind: Kind, place: Place, part?: Omit<Narrowing, "collection">): Promise<Listed[]> {
    const { type, list } = kind.resource.definition;
    const key = [type, place.parent, place.projectId, part];
    return cached(this.#lists, key, async () => {
      const cloud = this.#begin(`list ${JSON.stringify(key)}`);
      const only = part && { collection: kind.filters?.collection ?? kind.kind, ...part };
      const shown = isAbsent(list) ? [] : await collect(list({ cloud, ...place, only }));
      const listed = shown.map((each) =>
        tokenOn(each) ? { ...each, values: mapValues(each.values, withoutToken) } : each,
      );
      for (const each of listed) this.#seen.set(`${kind.kind} ${each.id}`, each);
      return listed;
    });
  }

  #begin(subject?: string): Cloud {
    return this.#account.begin(undefined, LIST_TIMEOUT_MS, subject);
  }
}
