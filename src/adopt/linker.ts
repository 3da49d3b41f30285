// Writes a link as the first of these that works:
// 1. a reference to the adopted object, or to an adopted object that holds its id;
// 2. a reference to a data source that finds exactly that object;
// 3. plain text.

import { unlessHidden } from "../cloud/errors.ts";
import { type Expression, reference } from "../hcl/index.ts";
import { readData } from "../lifecycle/read.ts";
import type { DataSourceDefinition } from "../schema/definition.ts";
import { ANY_KIND, type Filter, Link } from "../schema/export-rule.ts";
import { mapValues, type Values } from "../schema/values.ts";
import { lookupRules } from "../services/adopt.ts";
import type { Relations } from "../services/adopt-relations.ts";
import { type ProjectInventory, READ_TIMEOUT_MS } from "./inventory.ts";
import { type Named, Names } from "./names.ts";

export interface DataBlock {
  readonly type: string;
  readonly name: string;
  readonly label: string;
  readonly filter: Readonly<Record<string, Expression>>;
  readonly state: Values;
}

/** The filter that finds an object by its id, if the data source has an argument for that. */
function idFilter({ fields }: DataSourceDefinition, id: string): Filter | undefined {
  const [name] = Object.entries(fields).find(([, { spec }]) => spec.apiKey === "id" && spec.mode !== "computed") ?? [];
  return name === undefined ? undefined : { [name]: id };
}

export class Linker {
  readonly dataBlocks: DataBlock[] = [];
  readonly #inventory: ProjectInventory;
  readonly #relations: Relations;
  readonly #adopted: ReadonlyMap<string, Named>;
  readonly #lookedUp = new Map<string, DataBlock | undefined>();
  readonly #names = new Names();

  constructor(inventory: ProjectInventory, relations: Relations, objects: readonly Named[]) {
    this.#inventory = inventory;
    this.#relations = relations;
    const byKind = objects.map((object): [string, Named] => [`${object.rule.name} ${object.row.id}`, object]);
    // Some types only describe another's object, under that object's id.
    const whole = objects.filter(({ rule }) => rule.definition.collection);
    this.#adopted = new Map([
      ...byKind,
      ...whole.map((object): [string, Named] => [`${ANY_KIND} ${object.listed.id}`, object]),
    ]);
  }

  /** The address of the link's object, if that is adopted. */
  addressOf({ kind, id }: Link): string | undefined {
    const object = this.#adopted.get(`${kind} ${id}`);
    return object && `${object.rule.definition.type}.${object.name}`;
  }

  async resolve(link: Link): Promise<Expression> {
    if (link.kind === ANY_KIND) {
      const { state = {} } = this.#adopted.get(`${ANY_KIND} ${link.id}`) ?? {};
      const [address, name] = [this.addressOf(link), Object.keys(state).find((key) => state[key] === link.literal)];
      return address && name ? reference(address, name) : link.literal;
    }
    for (const each of [link, lookupRules.get(link.kind)?.alias?.(link.id, this.#relations)]) {
      const address = each && this.addressOf(each);
      if (address) return reference(address, each.attribute);
    }
    const key = `${link.kind} ${link.id}`;
    if (!this.#lookedUp.has(key)) this.#lookedUp.set(key, await this.#lookUp(link));
    const data = this.#lookedUp.get(key);
    return data?.state[link.attribute] === link.literal
      ? reference("data", data.type, data.name, link.attribute)
      : link.literal;
  }

  /** Tries each filter as the engine will, and keeps the first that finds this object and no other. */
  async #lookUp({ kind, id }: Link): Promise<DataBlock | undefined> {
    const rule = lookupRules.get(kind);
    const { account } = this.#inventory;
    if (!rule || !(await account.connection.offers(rule.collection.service))) return undefined;
    const { collection, dataSource } = rule;
    const row =
      this.#inventory.get(collection, id) ??
      (await unlessHidden(account.begin(undefined, READ_TIMEOUT_MS).fetch(collection, id)));
    if (!row) return undefined;
    const label = String(row.name || rule.label?.(id, this.#relations) || kind);
    const byName: Filter | undefined = row.name ? { name: label } : undefined;
    for (const filter of [byName, rule.filter?.(id, this.#relations), idFilter(dataSource, id)]) {
      if (!filter) continue;
      const literals = mapValues(filter, (value) => (value instanceof Link ? value.literal : value));
      const config = mapValues(dataSource.fields, ({ spec }, name) => literals[name] ?? spec.default ?? null);
      const { state } = await readData(dataSource, account, config);
      if (state?.id !== id) continue;
      const resolved: Record<string, Expression> = {};
      for (const [name, value] of Object.entries(filter)) {
        resolved[name] = value instanceof Link ? await this.resolve(value) : value;
      }
      const { type } = dataSource;
      const data = { type, name: this.#names.take(type, label), label, filter: resolved, state };
      this.dataBlocks.push(data);
      return data;
    }
    return undefined;
  }
}
