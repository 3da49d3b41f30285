// What the current project holds, as the services list it.
import type { Account } from "../cloud/account.ts";
import type { Cloud } from "../cloud/cloud.ts";
import type { Query } from "../cloud/connection.ts";
import { ApiError } from "../cloud/errors.ts";
import type { Collection, Row } from "../cloud/rest/collection.ts";
import type { Service } from "../cloud/services.ts";

const READS_AT_ONCE = 8;
const LIST_TIMEOUT_MS = 10 * 60_000;
/** These list every project's objects to an administrator, unless they are told a project. */
const FILTERED: readonly Service[] = ["network", "load-balancer"];

/** The results are in the order of the items. */
export async function inParallel<T, U>(items: readonly T[], work: (item: T) => Promise<U>): Promise<U[]> {
  const results: U[] = [];
  const queue = items.entries();
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: READS_AT_ONCE }, worker));
  return results;
}

export class Inventory {
  readonly account: Account;
  readonly userId: string;
  /** What could not be listed, as sentences. */
  readonly gaps = new Set<string>();
  readonly #projectId: string;
  readonly #rows = new Map<string, Map<string, Row>>();

  constructor(account: Account, projectId: string, userId: string) {
    this.account = account;
    this.#projectId = projectId;
    this.userId = userId;
  }

  begin(subject?: string): Cloud {
    return this.account.begin(undefined, LIST_TIMEOUT_MS, subject);
  }

  /** Lists the project's part of a collection, and keeps it for `get` and `all`. */
  async list<R extends Row>(collection: Collection<R>, query: Query = {}): Promise<R[]> {
    const scope = FILTERED.includes(collection.service) ? { project_id: this.#projectId } : {};
    const listed = await this.ask(collection, (cloud) => cloud.list(collection, { ...scope, ...query }));
    const own = listed.filter((row) => (row.project_id ?? row.tenant_id ?? this.#projectId) === this.#projectId);
    const kept = this.#rows.get(collection.name) ?? new Map<string, Row>();
    for (const row of own) kept.set(row.id, row);
    this.#rows.set(collection.name, kept);
    return own;
  }

  /** An absent or forbidden service gives nothing. Any other failure ends the run, since a part would pass for the whole. */
  async ask<T>({ name, service, path }: Collection, read: (cloud: Cloud) => Promise<T[]>): Promise<T[]> {
    if (!(await this.account.connection.offers(service))) {
      this.gaps.add(`The cloud has no ${service} service in this region.`);
      return [];
    }
    try {
      return await read(this.begin(`list ${service} ${path}`));
    } catch (error) {
      if (!(error instanceof ApiError && [403, 404].includes(error.status))) throw error;
      this.gaps.add(`The ${service} service refuses to list ${name} objects (${error.status}), so they are left out.`);
      return [];
    }
  }

  get<R extends Row>(collection: Collection<R>, id: unknown): R | undefined {
    // `list` is the only writer, and files each row under its own collection.
    return this.#rows.get(collection.name)?.get(String(id)) as R | undefined;
  }

  all<R extends Row>(collection: Collection<R>): R[] {
    return [...(this.#rows.get(collection.name)?.values() ?? [])] as R[];
  }
}
