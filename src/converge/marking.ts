// Definitions that write a stack's mark and never show it, so that no comparison or report has to know of marks.
import { unlessFailed } from "../cloud/errors.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { membersOf } from "../schema/meaning.ts";
import { mapValues } from "../schema/values.ts";
import { FINGERPRINT_KEY, type MarkPlace } from "./marks.ts";
import { withoutToken } from "./tokens.ts";

type Arguments = Readonly<Record<string, unknown>>;

function marked<T extends Arguments>(values: T, place: MarkPlace | undefined, stack: string | undefined): T {
  return place && stack ? { ...values, [place.field]: place.add(values[place.field], stack) } : values;
}

function unmarked<T extends Arguments>(values: T, place: MarkPlace | undefined): T {
  const holders = [place?.field, place?.wholeField];
  return mapValues(values, (value, name) => (holders.includes(name) ? place?.remove(value) : withoutToken(value))) as T;
}

/** The definition for the objects of one stack. */
export function withMark(base: ResourceDefinition, place: MarkPlace | undefined, stack: string): ResourceDefinition {
  const mark = <T extends Arguments>(values: T): T => marked(values, place, stack);
  return {
    ...base,
    create: (op) => base.create({ ...op, want: mark(op.want) }),
    finish: async (op) => base.finish?.({ ...op, want: mark(op.want) }),
    async read(op) {
      const seen = await base.read(op);
      return seen && unmarked(seen, place);
    },
    update: async (op) =>
      base.update?.({
        ...op,
        want: mark(op.want),
        prior: mark(op.prior),
        record: (values) => op.record(unmarked(values, place)),
      }),
  };
}

/**
 * A definition whose update writes back one field as it was read. Reads hide tokens, so that removes a token. If the
 * field holds the mark, the stack's mark is added, and that of the stack `former` is removed.
 */
export function rewriting(
  base: ResourceDefinition,
  field: string,
  { place, stack, former }: { place: MarkPlace | undefined; stack: string; former: string | undefined },
): ResourceDefinition {
  return {
    ...base,
    update: async (op) =>
      base.update?.({
        ...op,
        want: marked(op.prior, place, stack),
        prior: marked(op.prior, place, former),
        changed: (...names) => names.includes(field),
      }),
  };
}

/**
 * A definition that calls `record` as soon as the cloud has issued an id. Once that has worked, the token may go before
 * the wait for the object, since its removal makes some objects pending again.
 */
export function recording(base: ResourceDefinition, record: (id: string) => Promise<void>): ResourceDefinition {
  return {
    ...base,
    async finish(op) {
      await unlessFailed(record(op.id).then(() => op.cloud.creates.releaseToken()));
      await base.finish?.(op);
    },
  };
}

/** A definition whose create also writes the fingerprint of the object's hidden inputs. */
export function withFingerprint(base: ResourceDefinition, fingerprint: string): ResourceDefinition {
  const metadataOf = ({ metadata }: Arguments): Arguments => ({
    ...membersOf(metadata),
    [FINGERPRINT_KEY]: fingerprint,
  });
  return { ...base, create: (op) => base.create({ ...op, want: { ...op.want, metadata: metadataOf(op.want) } }) };
}
