import type { Resource } from "../schema/definition.ts";
import type { Name } from "../schema/inferred.ts";
import type { Kind, KindOptions, MarkField } from "../schema/kind.ts";
import type { Fields } from "../schema/spec.ts";
import { usualFilters } from "./list-filters.ts";

const USUAL_MARK_FIELDS: readonly MarkField[] = ["metadata", "tags"];

/**
 * Lets a stack declare a resource. The kind takes the collection's name. Unless the options give `mark` or `parents`,
 * the stack's mark goes in a REST object's `metadata` argument, or failing that in its `tags`. Any other is recorded.
 */
export function kind<K extends string, F extends Fields>(
  collection: { readonly name: K },
  resource: Resource<F>,
  options: KindOptions<Name<NoInfer<F>>> & { readonly addresses: string },
): Kind<K, F> & { readonly addresses: string };
export function kind<K extends string, F extends Fields>(
  collection: { readonly name: K },
  resource: Resource<F>,
  options?: KindOptions<Name<NoInfer<F>>>,
): Kind<K, F>;
export function kind({ name }: { readonly name: string }, resource: Resource, options: KindOptions<string> = {}): Kind {
  const { fields } = resource;
  const { collection, keys } = resource.definition;
  const isArgument = (field: string): boolean => field in fields && fields[field]?.spec.mode !== "computed";
  const usualMark = options.parents || !collection ? undefined : USUAL_MARK_FIELDS.find(isArgument);
  const mark = "mark" in options ? options.mark : usualMark;
  // A type that is no REST object has an id that follows from its key.
  const unique = !mark && (!collection || collection.recovery?.unique === true);
  // A project has one of it, as with a quota.
  const permanent = keys.parent === "project_id";
  return {
    kind: name,
    permanent,
    resource,
    mark,
    unique,
    filters: collection && usualFilters(collection, fields),
    ...options,
  };
}
