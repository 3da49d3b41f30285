import type { Account } from "../cloud/account.ts";
import { groupBy } from "../group-by.ts";
import { abridge } from "../kit/search.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { isAbsent } from "../schema/identity.ts";
import type { Keys, KeyValues, Listed } from "../schema/listing.ts";
import { collect } from "../schema/listing.ts";
import { fingerprint } from "../schema/meaning.ts";
import type { Fields } from "../schema/spec.ts";
import { holdsUnknown, isBlank, mapValues, type Values } from "../schema/values.ts";
import { Refusal } from "./finding.ts";
import type { Named } from "./handles.ts";
import { tokenOn, withoutToken } from "./tokens.ts";

const LIST_TIMEOUT_MS = 5 * 60_000;

/** Whose objects count: the project's own, those and the shared ones, or all that the cloud shows. */
type Reach = "own" | "usable" | "visible";

export interface Key {
  readonly find: Keys<Fields>;
  readonly names: readonly string[];
}

/** Every key whose fields are all given, the best first. */
export function keysOf({ keys: find, type }: ResourceDefinition, config: Values): [Key, ...Key[]] {
  if (find.by.length === 0) throw new Refusal(`${type} has no natural key.`);
  const [first, ...rest] = find.by
    .filter((names) => names.every((name) => !isBlank(config[name])))
    .map((names) => ({ find, names: [...names, ...(find.also ?? [])] }));
  if (first) return [first, ...rest];
  const ways = find.by.map((key) => key.join(" and ")).join(", or ");
  throw new Refusal(`The next run could not find it again. Give it ${ways}.`);
}

export function onlyOne<C extends Listed>(matches: readonly C[], key: Key, config: Values): C | undefined {
  const ids = [...new Set(matches.map(({ id }) => id))];
  if (ids.length <= 1) return matches[0];
  const wanted = key.names
    .filter((name) => !isBlank(config[name]))
    .map((name) => `${name} = ${JSON.stringify(config[name])}`);
  throw new Refusal(`More than one object has ${wanted.join(", ")}: ${abridge(ids).join(", ")}.`);
}

function keyText({ fields }: ResourceDefinition, { find, names }: Key, values: KeyValues): string {
  const normal = find.normal?.(values) ?? values;
  return JSON.stringify(names.map((name) => fields[name] && fingerprint(fields[name].spec, normal[name])));
}

/** Equal for two configurations that stand for one object. */
export function identityOf(definition: ResourceDefinition, config: Values): string {
  const [key] = keysOf(definition, config);
  const place = [config.tenant_id ?? null, config[key.find.parent ?? ""] ?? null];
  return JSON.stringify([definition.type, place, key.names, keyText(definition, key, config)]);
}

function cached<T>(cache: Map<string, T>, key: unknown[], make: () => T): T {
  const text = JSON.stringify(key);
  const value = cache.get(text) ?? make();
  cache.set(text, value);
  return value;
}

/** Finds objects by their natural keys, in one list of each collection. */
export class Finder {
  readonly #account: Account;
  readonly #projectId: string | undefined;
  readonly #lists = new Map<string, Promise<Listed[]>>();
  readonly #indexes = new Map<string, Promise<Map<string, Listed[]>>>();

  constructor(account: Account, projectId: string | undefined) {
    this.#account = account;
    this.#projectId = projectId;
  }

  /** `undefined` if there is none, or if the key is not known yet. */
  async find(definition: ResourceDefinition, config: Values, reach: Reach): Promise<Listed | undefined> {
    const [key] = keysOf(definition, config);
    return onlyOne(await this.matches(definition, key, config, reach), key, config);
  }

  /** None if the key is not known yet. */
  async matches(definition: ResourceDefinition, key: Key, config: Values, reach: Reach): Promise<Listed[]> {
    if (key.names.some((name) => holdsUnknown(config[name]))) return [];
    const parent = config[key.find.parent ?? ""];
    const index = await this.#index(definition, key, typeof parent === "string" && parent ? parent : undefined);
    const project = config.tenant_id || undefined;
    const counts = ({ projectId, shared }: Listed): boolean =>
      projectId === undefined ||
      projectId === (project ?? this.#projectId) ||
      (!project && (reach === "visible" || (reach === "usable" && shared === true)));
    return index.get(keyText(definition, key, config))?.filter(counts) ?? [];
  }

  /** The list that needs no parent. */
  async all(definition: ResourceDefinition): Promise<Listed[]> {
    return this.#list(definition, undefined);
  }

  async byId(definition: ResourceDefinition, id: string): Promise<Listed | undefined> {
    const index = cached(this.#indexes, [definition.type], async () =>
      groupBy(await this.all(definition), (candidate) => candidate.id),
    );
    return (await index).get(id)?.[0];
  }

  /** Starts the list now that `find` will need, so that it does not wait for the objects that come before. */
  async prepare(definition: ResourceDefinition): Promise<void> {
    if (!definition.keys.parent) await this.all(definition).catch(() => {});
  }

  async named({ target, name }: Named): Promise<string> {
    const found = await this.find(target.resource.definition, { name }, "usable");
    if (!found) throw new Refusal(`No ${target.kind} is named ${JSON.stringify(name)}.`);
    return found.id;
  }

  #list({ type, list }: ResourceDefinition, parent: string | undefined): Promise<Listed[]> {
    return cached(this.#lists, [type, parent], async () => {
      const cloud = this.#account.begin(undefined, LIST_TIMEOUT_MS, `list ${type} ${parent}`);
      const listed = isAbsent(list) ? [] : await collect(list({ cloud, parent }));
      return listed.map((each) => (tokenOn(each) ? { ...each, values: mapValues(each.values, withoutToken) } : each));
    });
  }

  #index(definition: ResourceDefinition, key: Key, parent: string | undefined): Promise<Map<string, Listed[]>> {
    const { type } = definition;
    return cached(this.#indexes, [type, parent, key.names], async () =>
      groupBy(await this.#list(definition, parent), ({ values }) => keyText(definition, key, values)),
    );
  }
}
