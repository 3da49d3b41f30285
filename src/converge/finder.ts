import type { Account } from "../cloud/account.ts";
import { groupBy } from "../group-by.ts";
import { abridge } from "../kit/search.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import type { Kind } from "../schema/kind.ts";
import type { KeyOptions, KeyValues, Listed } from "../schema/listing.ts";
import { fingerprint } from "../schema/meaning.ts";
import type { Fields } from "../schema/spec.ts";
import { holdsUnknown, isBlank, type Values } from "../schema/values.ts";
import type { Named } from "./handles.ts";
import { Lists, projectIn, type StackSearch } from "./lists.ts";
import { Refusal } from "./result.ts";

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
  const place = [projectIn(config) ?? null, config[key.options.parent ?? ""] ?? null];
  return JSON.stringify([definition.type, place, key.names, keyText(definition, key, config)]);
}

/** A text for each key that these values complete. */
export function keyTextsOf(definition: ResourceDefinition, values: KeyValues): string[] {
  const { keys } = definition;
  return keys.by
    .filter((names) => names.every((name) => !isBlank(values[name])))
    .map((names) => [...names, ...(keys.also ?? [])])
    .map((names) => `${names} ${keyText(definition, { options: keys, names }, values)}`);
}

/** Finds objects by their natural keys. */
export class Finder {
  readonly lists: Lists;
  readonly #indexes = new WeakMap<readonly Listed[], Map<string, Map<string, Listed[]>>>();

  constructor(account: Account, projectId: string | undefined, search?: StackSearch) {
    this.lists = new Lists(account, projectId, search);
  }

  /** `undefined` if there is none, or if the key is not known yet. */
  async find(kind: Kind, config: Values, scope: Scope): Promise<Listed | undefined> {
    const [key] = keysOf(kind.resource.definition, config);
    return onlyOne(await this.matches(kind, key, config, scope), key, config);
  }

  /** None if the key is not known yet. */
  async matches(kind: Kind, key: Key, config: Values, scope: Scope): Promise<Listed[]> {
    if (key.names.some((name) => holdsUnknown(config[name]))) return [];
    const parent = config[key.options.parent ?? ""];
    const listed = await this.lists.withKey(kind, key.names, config, typeof parent === "string" ? parent : "");
    return this.#pick(listed, kind, key, config, scope);
  }

  /** The matches in the list of what carries the stack's mark. None if the service has no such list. */
  async markedMatches(kind: Kind, key: Key, config: Values): Promise<Listed[]> {
    if (key.names.some((name) => holdsUnknown(config[name]))) return [];
    return this.#pick((await this.lists.marked(kind)) ?? [], kind, key, config, "own");
  }

  /** The id of the one object that has this name, under any parent. */
  async named({ target, name }: Named): Promise<string> {
    // An empty name would match the objects that have none.
    const matches = isBlank(name) ? [] : await this.matches(target, BY_NAME, { name }, "usable");
    const found = onlyOne(matches, BY_NAME, { name });
    if (!found) throw new Refusal(`No ${target.kind} is named ${JSON.stringify(name)}.`);
    return found.id;
  }

  #pick(listed: readonly Listed[], kind: Kind, key: Key, config: Values, scope: Scope): Listed[] {
    const { definition } = kind.resource;
    const indexes = this.#indexes.get(listed) ?? new Map<string, Map<string, Listed[]>>();
    const index = indexes.get(String(key.names)) ?? groupBy(listed, ({ values }) => keyText(definition, key, values));
    this.#indexes.set(listed, indexes.set(String(key.names), index));
    const project = projectIn(config);
    const counts = ({ projectId, shared }: Listed): boolean =>
      projectId === undefined ||
      projectId === (project ?? this.lists.projectId) ||
      (!project && (scope === "visible" || (scope === "usable" && shared === true)));
    return index.get(keyText(definition, key, config))?.filter(counts) ?? [];
  }
}
