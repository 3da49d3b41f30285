// Lists the current project's objects, through each type's definition.

import pLimit from "p-limit";
import type { Account } from "../cloud/account.ts";
import { ApiError } from "../cloud/errors.ts";
import type { CollectionFacts, Row } from "../cloud/rest/collection.ts";
import type { Inventory } from "../schema/export-rule.ts";
import { isAbsent } from "../schema/identity.ts";
import { collect, type Listed } from "../schema/listing.ts";
import type { Rule } from "../services/adopt-relations.ts";
import { serviceOfType } from "../services/index.ts";

export const READS_AT_ONCE = 8;
export const READ_TIMEOUT_MS = 10 * 60_000;

export class ProjectInventory implements Inventory {
  readonly account: Account;
  readonly userId: string;
  /** What could not be listed, as sentences. */
  readonly gaps = new Set<string>();
  readonly #projectId: string;
  readonly #listed = new Map<Rule, Listed[]>();
  readonly #rows = new Map<string, Map<string, Row>>();

  constructor(account: Account, projectId: string, userId: string) {
    this.account = account;
    this.#projectId = projectId;
    this.userId = userId;
  }

  async load(rules: readonly Rule[]): Promise<void> {
    const limit = pLimit(READS_AT_ONCE);
    await Promise.all(rules.map((rule) => limit(async () => this.#keep(rule, await this.#list(rule)))));
  }

  listed(rule: Rule): Listed[] {
    return this.#listed.get(rule) ?? [];
  }

  get<R extends Row>({ name }: CollectionFacts<R>, id: unknown): R | undefined {
    // Each row is kept under the name of its own collection, so it has that collection's shape.
    return this.#rows.get(name)?.get(String(id)) as R | undefined;
  }

  all<R extends Row>({ name }: CollectionFacts<R>): R[] {
    return [...(this.#rows.get(name)?.values() ?? [])] as R[];
  }

  /**
   * A service that is absent or refuses the list gives nothing, and is reported. Any other failure ends the run,
   * because a partial result would look complete.
   */
  async #list({ name, definition: { type, list } }: Rule): Promise<Listed[]> {
    const service = serviceOfType.get(type);
    if (!service || isAbsent(list)) return [];
    if (!(await this.account.connection.offers(service))) {
      this.gaps.add(`The cloud has no ${service} service in this region.`);
      return [];
    }
    try {
      const cloud = this.account.begin(undefined, READ_TIMEOUT_MS, `list ${type}`);
      return await collect(list({ cloud, projectId: this.#projectId }));
    } catch (error) {
      if (!(error instanceof ApiError && [403, 404].includes(error.status))) throw error;
      this.gaps.add(`The ${service} service refuses to list ${name} objects (${error.status}), so they are left out.`);
      return [];
    }
  }

  /** Keeps the current project's objects. Those that share an import id are one resource. */
  #keep(rule: Rule, listed: readonly Listed[]): void {
    const own = listed.filter(({ projectId = this.#projectId }) => projectId === this.#projectId);
    this.#listed.set(rule, [...new Map(own.map((found) => [found.importId ?? found.id, found])).values()]);
    for (const { row, collection: { name } = rule } of own) {
      if (row) this.#rows.set(name, (this.#rows.get(name) ?? new Map<string, Row>()).set(row.id, row));
    }
  }
}
