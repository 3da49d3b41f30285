import type { Body, ChildCollection, Collection, Row } from "../cloud/rest/collection.ts";
import { type Discoverable, type Resource, type ResourceDefinition, resource } from "../schema/definition.ts";
import { BY_ID, type Identity, isAbsent } from "../schema/identity.ts";
import type { Name, Seen } from "../schema/inferred.ts";
import type { CreateOp, Operations, ReadOp, Rules } from "../schema/operations.ts";
import type { Fields } from "../schema/spec.ts";
import type { Part } from "./part.ts";
import { listRest, type RestListing, type RestListOptions } from "./rest-listing.ts";
import {
  type AnyPart,
  type Assembly,
  collectionOf,
  createBody,
  type RestDeclaration,
  type RestOperations,
  readRow,
  restOperations,
} from "./rest-operations.ts";
import { childIdentity, withParentInId } from "./two-part-id.ts";

type Override<F extends Fields> = (base: RestOperations<F>) => Partial<Operations<F>>;

interface Composition extends Assembly {
  readonly overrides: readonly Override<Fields>[];
  readonly findBy?: RestListOptions<Row, Fields> & { readonly by: readonly (readonly string[])[] };
}

/** Where several parts have a rule for one field, the first that fails gives the message. */
function allRules(sources: readonly (Rules<Fields> | undefined)[]): Rules<Fields> {
  const names = new Set(sources.flatMap((rules) => Object.keys(rules ?? {})));
  const ruleFor =
    (name: string): Rules<Fields>[string] =>
    (want) => {
      for (const rules of sources) {
        const problem = rules?.[name]?.(want);
        if (problem) return problem;
      }
      return undefined;
    };
  return Object.fromEntries([...names].map((name) => [name, ruleFor(name)]));
}

function usualIdentity({ collection, idHasParent }: Assembly): Identity<Fields> {
  if ("path" in collection) return BY_ID;
  return childIdentity(collection.parentField, `<${collection.parent.name} id>/<${collection.name} id>`, idHasParent);
}

/** By default an object is found by its name, and a child by its name within its parent. */
function discoverable(composition: Composition, fields: Fields): Discoverable<Fields> {
  const { collection, idHasParent, identity = usualIdentity(composition) } = composition;
  const parent = "path" in collection ? undefined : collection.parentField;
  const byName = "name" in fields ? [parent ? [parent, "name"] : ["name"]] : [];
  const { by, ...options } = composition.findBy ?? { by: byName };
  const { also, normal, actsForProject } = options;
  const keys = { by, also, normal, actsForProject, parent: options.parent ?? parent };
  const names = [...by.flat(), ...(also ?? []), "name"];
  const listing: RestListing = {
    ...options,
    collection,
    fields: Object.fromEntries(Object.entries(fields).filter(([name]) => names.includes(name))),
    idsOf: (id, values) => ({
      id: parent && idHasParent ? `${values[parent]}/${id}` : id,
      importId: isAbsent(identity) ? undefined : identity.of?.(id, values),
    }),
  };
  return { identity, keys, list: composition.list ?? ((op) => listRest(listing, op)) };
}

/** A resource that is one object of a REST collection. The types are checked as it is composed, and erased inside. */
export class RestResource<R extends Row, F extends Fields> implements Resource<F> {
  readonly #type: string;
  readonly #composition: Composition;
  #definition: ResourceDefinition | undefined;

  constructor(type: string, composition: Composition) {
    this.#type = type;
    this.#composition = composition;
  }

  /** For a type that has no parent. */
  get collection(): Collection<R> {
    return collectionOf(this.#composition, {}) as Collection<R>;
  }

  get fields(): F {
    return Object.assign({}, this.#composition.fields, ...this.#composition.parts.map((part) => part.fields));
  }

  get definition(): ResourceDefinition {
    this.#definition ??= this.#define();
    return this.#definition;
  }

  with<Own extends Fields, Used extends Fields>(part: Part<R, Own, Used>): RestResource<R, F & Own> {
    return this.#extend({ parts: [...this.#composition.parts, part as unknown as AnyPart] });
  }

  /** Wraps or replaces whole operations. */
  override(override: Override<F>): RestResource<R, F> {
    return this.#extend({ overrides: [...this.#composition.overrides, override as unknown as Override<Fields>] });
  }

  /** Gives it other keys than its name. The first whose fields are all given counts. */
  findBy(by: readonly (readonly Name<F>[])[], options: RestListOptions<R, F> = {}): RestResource<R, F> {
    return this.#extend({ findBy: { ...(options as RestListOptions<Row, Fields>), by } });
  }

  /** The body that the usual create sends, for an override that sends it another way. */
  createBody(op: CreateOp<F>): Promise<Body> {
    return createBody(this.#composition, op);
  }

  /** A row's values as the usual read gives them. With `wanted`, only the parts that hold one of those fields run. */
  readRow(row: R, op: ReadOp<F>, wanted: Fields = this.fields): Promise<Seen<F>> {
    const { fields, parts } = this.#composition;
    const needed = parts.filter((part) => Object.keys(part.fields).some((name) => name in wanted));
    return readRow({ fields, parts: needed }, row, op as ReadOp<Fields>) as Promise<Seen<F>>;
  }

  #extend<Next extends Fields>(changes: Partial<Composition>): RestResource<R, Next> {
    return new RestResource(this.#type, { ...this.#composition, ...changes });
  }

  #define(): ResourceDefinition {
    const [composition, fields] = [this.#composition, this.fields];
    const { collection, parts } = composition;
    let operations = restOperations(composition);
    for (const override of composition.overrides) operations = { ...operations, ...override(operations) };
    if (composition.idHasParent && !("path" in collection)) {
      operations = { ...operations, ...withParentInId(collection.parentField, operations) };
    }
    const rules = allRules([composition.rules, ...parts.map((part) => part.rules)]);
    const declaration = { ...composition, ...operations, ...discoverable(composition, fields), fields, rules };
    const { definition } = resource<Fields>(this.#type, declaration);
    const missing = parts
      .flatMap((part) => Object.keys(part.uses ?? {}))
      .filter((name) => !(name in definition.fields));
    if (missing.length > 0) throw new Error(`A part of ${this.#type} uses ${missing.join(", ")}, which it lacks.`);
    return definition;
  }
}

/** Declares a resource whose plain fields map to the API keys of the same name. Add the rest as parts. */
export function restResource<R extends Row, F extends Fields>(
  type: string,
  collection: Collection<R> | ChildCollection<R>,
  declaration: RestDeclaration<NoInfer<R>, F>,
): RestResource<R, F> {
  return new RestResource(type, { ...declaration, collection, parts: [], overrides: [] } as unknown as Composition);
}
