// The provider's `default_tags`: on the object and in `all_tags`, but never in `tags`.
import * as v from "valibot";
import type { ResourceDefinition } from "../schema/definition.ts";
import { type Field, string } from "../schema/field.ts";
import { elementsOf } from "../schema/meaning.ts";
import { type PrivateState, privateEntry } from "../schema/private-state.ts";
import { UNKNOWN } from "../schema/values.ts";
import { intersect, swap, without } from "./members.ts";

/** Nova's rule for tags is the strictest, so every service takes what passes it. */
export function novaTag(doc: string): Field<string> {
  return string(doc).check((tag) =>
    /^[^,/]{1,60}$/u.test(tag) ? undefined : 'must be 1 to 60 characters other than "," and "/"',
  );
}

/** Neutron's database ignores case, and takes minutes to refuse two tags that differ only in case. */
export const distinctInAnyCase = (tags: string[]): string | undefined =>
  new Set(tags.map((tag) => tag.toLowerCase())).size < new Set(tags).size
    ? "must not hold two tags that differ only in case"
    : undefined;

/** The provider's argument. It passes every service's rules for tags. */
export const defaultTags = novaTag("Tags for every object that has `all_tags`. They show there, and not in `tags`.")
  .set()
  .check(distinctInAnyCase);

/** For a type whose `tags` is the row's whole set. */
export const allTags = string("Every tag on it, with the provider's `default_tags`.")
  .set()
  .api("tags")
  .computed()
  .follows("tags");

/** The default tags that the object was given, so that one which is dropped from the provider comes off. */
const given = privateEntry("default tags", v.array(v.string()));

const textsOf = (value: unknown): string[] => elementsOf(value).map(String);
const union = (one: readonly string[], other: readonly string[]): string[] => swap(one, [], other);

function remember(privateState: PrivateState, tags: readonly string[]): void {
  given.set(privateState, tags.length > 0 ? [...tags] : undefined);
}

/** The definition under these default tags, which are `undefined` while they are unknown. */
export function withDefaultTags(base: ResourceDefinition, known: readonly string[] | undefined): ResourceDefinition {
  if (!base.fields.all_tags) return base;
  const defaults = known ?? [];
  const widened = <Op extends { want: Record<string, unknown> }>(op: Op): Op => ({
    ...op,
    want: { ...op.want, tags: union(textsOf(op.want.tags), defaults) },
  });
  const isDue = (privateState: Readonly<PrivateState>, present: unknown): boolean =>
    without(defaults, textsOf(present)).length + without(given.get(privateState) ?? [], defaults).length > 0;

  return {
    ...base,
    plan(draft) {
      if (draft.prior && (!known || isDue(draft.privateState, draft.prior.all_tags))) draft.set("all_tags", UNKNOWN);
      base.plan?.(draft);
    },
    create(op) {
      remember(op.privateState, defaults);
      return base.create(widened(op));
    },
    finish: async (op) => base.finish?.(widened(op)),
    async read(op) {
      const seen = await base.read(op);
      if (!Array.isArray(seen?.tags) || !Array.isArray(seen.all_tags)) return seen;
      const ours = intersect(union(given.get(op.privateState) ?? [], defaults), seen.all_tags);
      remember(op.privateState, ours);
      return { ...seen, tags: without(seen.tags, without(ours, textsOf(op.known.tags))) };
    },
    async update(op) {
      const { privateState, prior, want } = op;
      const [earlier, due] = [given.get(privateState) ?? [], isDue(privateState, prior.all_tags)];
      const unstated = without(union(earlier, defaults), textsOf(want.tags));
      remember(privateState, union(earlier, defaults));
      await base.update?.({
        ...widened(op),
        prior: { ...prior, tags: union(textsOf(prior.tags), earlier) },
        changed: (...names) => op.changed(...names) || (due && names.includes("tags")),
        record: ({ tags, ...rest }) => op.record(tags ? { ...rest, tags: without(textsOf(tags), unstated) } : rest),
      });
      remember(privateState, defaults);
    },
  };
}
