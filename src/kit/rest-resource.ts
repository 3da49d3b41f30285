import type { Collection, Row } from "../cloud/rest/collection.ts";
import { type Resource, type ResourceDefinition, resource } from "../schema/definition.ts";
import type { Fields } from "../schema/field.ts";
import type { Name } from "../schema/inferred.ts";
import type { Operations, Rules } from "../schema/operations.ts";
import { type RestKeyOptions, restKey } from "./candidates.ts";
import type { Part } from "./part.ts";
import {
  type AnyPart,
  type Assembly,
  type RestDeclaration,
  type RestOperations,
  restOperations,
} from "./rest-operations.ts";

type Override<F extends Fields> = (base: RestOperations<F>) => Partial<Operations<F>>;

/** A resource that is one object of a REST collection. The types are checked as it is composed, and erased inside. */
export class RestResource<R extends Row, F extends Fields> implements Resource<F> {
  readonly assembly: Assembly;
  readonly #type: string;
  readonly #overrides: readonly Override<Fields>[];
  #definition: ResourceDefinition | undefined;

  constructor(type: string, assembly: Assembly, overrides: readonly Override<Fields>[]) {
    this.#type = type;
    this.assembly = assembly;
    this.#overrides = overrides;
  }

  get collection(): Collection<R> {
    return this.assembly.collection as Collection<R>;
  }

  get fields(): F {
    return Object.assign({}, this.assembly.fields, ...this.assembly.parts.map((part) => part.fields));
  }

  get definition(): ResourceDefinition {
    this.#definition ??= this.#define();
    return this.#definition;
  }

  with<Own extends Fields, Used extends Fields>(part: Part<R, Own, Used>): RestResource<R, F & Own> {
    const parts = [...this.assembly.parts, part as unknown as AnyPart];
    return new RestResource(this.#type, { ...this.assembly, parts }, this.#overrides);
  }

  /** Wraps or replaces whole operations. */
  override(override: Override<F>): RestResource<R, F> {
    return new RestResource(this.#type, this.assembly, [...this.#overrides, override as unknown as Override<Fields>]);
  }

  /** Gives it natural keys, of which the first whose fields are all given counts. */
  findBy(keys: readonly (readonly Name<F>[])[], options: RestKeyOptions<R, F> = {}): RestResource<R, F> {
    const find = restKey(this.assembly, this.fields, keys, options as RestKeyOptions<Row, Fields>);
    return new RestResource(this.#type, { ...this.assembly, find }, this.#overrides);
  }

  #define(): ResourceDefinition {
    const { assembly } = this;
    let operations = restOperations(assembly);
    for (const override of this.#overrides) operations = { ...operations, ...override(operations) };
    const rules: Rules<Fields> = Object.assign({}, assembly.rules, ...assembly.parts.map((part) => part.rules));
    return resource<Fields>(this.#type, { ...assembly, ...operations, fields: this.fields, rules }).definition;
  }
}

/** Declares a resource whose plain fields map to the API keys of the same name. Add the rest as parts. */
export function restResource<R extends Row, F extends Fields>(
  type: string,
  collection: Collection<R>,
  declaration: RestDeclaration<NoInfer<R>, F>,
): RestResource<R, F> {
  return new RestResource(type, { ...declaration, collection, parts: [] } as unknown as Assembly, []);
}
