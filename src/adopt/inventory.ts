// Lists the current project's objects, through each type's definition.

import pLimit from "p-limit";
import type { Account } from "../cloud/account.ts";
import { ApiError } from "../cloud/errors.ts";
import type { CollectionFacts, Row } from "../cloud/rest/collection.ts";
import { SERVICES } from "../cloud/services.ts";
import type { Inventory } from "../schema/export-rule.ts";
import { isAbsent } from "../schema/identity.ts";
import { collect, type Listed } from "../schema/listing.ts";
import type { Rule } from "../services/adopt-relations.ts";
import { serviceOfType } from "../services/index.ts";

const LISTS_AT_ONCE = 8;
const RANDOM_IDS = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
export const READ_TIMEOUT_MS = 10 * 60_000;

export class ProjectInventory implements Inventory {
  readonly account: Account;
  readonly userId: string;
  readonly projectId: string;
  /** The services that the cloud lacks. */
  readonly absent = new Set<string>();
  /** What could not be listed, as sentences. */
  readonly gaps = new Set<string>();
  readonly #listed = new Map<Rule, Listed[]>();
  readonly #rows = new Map<string, Map<string, Row>>();
  /** By id, the object for which a service has made that one, in words. */
  readonly #owners = new Map<string, string>();
  /** Likewise, by an id that the name or the metadata holds. */
  readonly #namesakes = new Map<string, string>();
  readonly #limit = pLimit(LISTS_AT_ONCE);

  constructor(account: Account, projectId: string, userId: string) {
    this.account = account;
    this.projectId = projectId;
    this.userId = userId;
  }

  async load(rules: readonly Rule[]): Promise<void> {
    const byProject = rules.filter(({ scope }) => scope === "admin, by project");
    await Promise.all(rules.filter((rule) => !byProject.includes(rule)).map((rule) => this.#load(rule, [undefined])));
    const projects = rules.flatMap((rule) => (rule.isProject ? this.listed(rule) : [])).map(({ id }) => id);
    await Promise.all(byProject.map((rule) => this.#load(rule, projects)));
  }

  /** The object for which a service has made this one, such as a Heat stack. */
  ownerOf({ id, name, metadata }: Row): string | undefined {
    if (this.#owners.has(id) || this.#namesakes.size === 0) return this.#owners.get(id);
    const mentioned = JSON.stringify([name, metadata]).match(RANDOM_IDS) ?? [];
    return mentioned.map((each) => this.#namesakes.get(each)).find(Boolean);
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

  async #load(rule: Rule, parents: readonly (string | undefined)[]): Promise<void> {
    const lists = await Promise.all(parents.map((parent) => this.#limit(() => this.#list(rule, parent))));
    this.#keep(rule, lists.flat());
    const rows = rule.owns || rule.namesItsParts ? this.listed(rule).flatMap(({ row }) => row ?? []) : [];
    await Promise.all(rows.map((row) => this.#limit(() => this.#noteParts(rule, row))));
  }

  async #noteParts(rule: Rule, row: Row): Promise<void> {
    const owner = `the ${rule.name} ${row.id}`;
    if (rule.namesItsParts) this.#namesakes.set(row.id, owner);
    const parts = (await rule.owns?.(row, this.account.begin(undefined, READ_TIMEOUT_MS))) ?? [];
    for (const id of parts) this.#owners.set(id, owner);
  }

  /**
   * A service that is absent or refuses the list gives nothing, and is reported. Any other failure ends the run,
   * because a partial result would look complete.
   */
  async #list({ name, scope, definition }: Rule, parent: string | undefined): Promise<Listed[]> {
    const { type, list, needs } = definition;
    const service = serviceOfType.get(type);
    if (!service || isAbsent(list)) return [];
    if (!(await this.account.connection.offers(service))) {
      this.absent.add(SERVICES[service].title);
      return [];
    }
    const cloud = this.account.begin(undefined, READ_TIMEOUT_MS, `list ${type} ${parent}`);
    try {
      if (await needs?.absence(cloud)) return [];
      const projectId = scope?.startsWith("admin") ? undefined : this.projectId;
      return await collect(list({ cloud, parent, projectId, onGap: (sentence) => this.gaps.add(sentence) }));
    } catch (error) {
      if (!(error instanceof ApiError && [403, 404, 501].includes(error.status))) throw error;
      // What a cloud does not implement, it has none of.
      if (error.status !== 501)
        this.gaps.add(
          `The ${service} service refuses to list ${name} objects (${error.status}), so they are left out.`,
        );
      return [];
    }
  }

  /** Keeps the objects that are in the rule's scope. Those that share an import id are one resource. */
  #keep(rule: Rule, listed: readonly Listed[]): void {
    const isAny = rule.scope?.startsWith("admin");
    const own = listed.filter(({ projectId = this.projectId }) => isAny || projectId === this.projectId);
    this.#listed.set(rule, [...new Map(own.map((found) => [found.importId ?? found.id, found])).values()]);
    for (const { row, collection: { name } = rule } of own) {
      if (row) this.#rows.set(name, (this.#rows.get(name) ?? new Map<string, Row>()).set(row.id, row));
    }
  }
}
