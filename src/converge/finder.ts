import type { Account } from "../cloud/account.ts";
import { groupBy } from "../group-by.ts";
import { abridge } from "../kit/search.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { isAbsent } from "../schema/identity.ts";
import type { KeyOptions, KeyValues, Listed } from "../schema/listing.ts";
import { collect } from "../schema/listing.ts";
import { fingerprint } from "../schema/meaning.ts";
import type { Fields } from "../schema/spec.ts";
import { holdsUnknown, isBlank, mapValues, type Values } from "../schema/values.ts";
import type { Named } from "./handles.ts";
import { Refusal } from "./result.ts";
import { tokenOn, withoutToken } from "./tokens.ts";

const LIST_TIMEOUT_MS = 5 * 60_000;

/** Whose objects count: the project's own, those and the shared ones, or all that the cloud shows. */
type Scope = "own" | "usable" | "visible";

/** One way to find an object: the arguments whose values it must have. */
export interface Key {
  readonly options: KeyOptions<Fields>;
  readonly names: readonly string[];
}

const BY_NAME: Key = { options: {}, names: ["name"] };

/** Every key whose fields are all given, the best first. */
export function keysOf({ keys, type }: ResourceDefinition, config: Values): [Key, ...Key[]] {
  if (keys.by.length === 0) throw new Refusal(`${type} has no natural key.`);
  const [first, ...rest] = keys.by
    .filter((names) => names.every((name) => !isBlank(config[name])))
    .map((names) => ({ options: keys, names: [...names, ...(keys.also ?? [])] }));
  if (first) return [first, ...rest];
  const ways = keys.by.map((key) => key.join(" and ")).join(", or ");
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

function keyText({ fields }: ResourceDefinition, { options, names }: Key, values: KeyValues): string {
  const normal = options.normal?.(values) ?? values;
  return JSON.stringify(names.map((name) => fields[name] && fingerprint(fields[name].spec, normal[name])));
}

/** A text that is equal for two configurations if they describe the same object. */
export function objectKeyOf(definition: ResourceDefinition, config: Values): string {
  const [key] = keysOf(definition, config);
  const place = [config.tenant_id ?? null, config[key.options.parent ?? ""] ?? null];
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
  async find(definition: ResourceDefinition, config: Values, scope: Scope): Promise<Listed | undefined> {
    const [key] = keysOf(definition, config);
    return onlyOne(await this.matches(definition, key, config, scope), key, config);
  }

  /** None if the key is not known yet. */
  async matches(definition: ResourceDefinition, key: Key, config: Values, scope: Scope): Promise<Listed[]> {
    if (key.names.some((name) => holdsUnknown(config[name]))) return [];
    const parent = config[key.options.parent ?? ""];
    const index = await this.#index(definition, key, typeof parent === "string" && parent ? parent : undefined);
    const project = config.tenant_id || undefined;
    const counts = ({ projectId, shared }: Listed): boolean =>
      projectId === undefined ||
      projectId === (project ?? this.#projectId) ||
      (!project && (scope === "visible" || (scope === "usable" && shared === true)));
    return index.get(keyText(definition, key, config))?.filter(counts) ?? [];
  }

  /** The objects of a type, under every parent. */
  async all(definition: ResourceDefinition): Promise<Listed[]> {
    return this.#list(definition, undefined);
  }

  async byId(definition: ResourceDefinition, id: string): Promise<Listed | undefined> {
    const index = cached(this.#indexes, [definition.type], async () =>
      groupBy(await this.all(definition), (listed) => listed.id),
    );
    return (await index).get(id)?.[0];
  }

  /** Fetches the list that `find` will need, so that the request does not wait for the object's dependencies. */
  async prepare(definition: ResourceDefinition): Promise<void> {
    if (!definition.keys.parent) await this.all(definition).catch(() => {});
  }

  /** The id of the one object that has this name, under any parent. */
  async named({ target, name }: Named): Promise<string> {
    // An empty name would match the objects that have none.
    const matches = isBlank(name) ? [] : await this.matches(target.resource.definition, BY_NAME, { name }, "usable");
    const found = onlyOne(matches, BY_NAME, { name });
    if (!found) throw new Refusal(`No ${target.kind} is named ${JSON.stringify(name)}.`);
    return found.id;
  }

  #list({ type, list, keys }: ResourceDefinition, parent: string | undefined): Promise<Listed[]> {
    return cached(this.#lists, [type, parent], async () => {
      const cloud = this.#account.begin(undefined, LIST_TIMEOUT_MS, `list ${type} ${parent}`);
      // Each parent costs a request, so an administrator's run skips the parents of other projects.
      const projectId = keys.parent && parent === undefined ? this.#projectId : undefined;
      const listed = isAbsent(list) ? [] : await collect(list({ cloud, parent, projectId }));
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
