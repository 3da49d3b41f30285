import type { Cloud } from "../cloud/cloud.ts";
import type { Body, Collection, Row } from "../cloud/collection.ts";
import { type Field, string } from "../schema/field.ts";
import { isBlank, isRecord } from "../schema/values.ts";
import { claiming, without } from "./members.ts";
import { type Part, part } from "./part.ts";
import { asText } from "./plain.ts";

type Metadata = Record<string, string>;
type MetadataFields = {
  metadata: Field<Metadata, "optional", Readonly<Metadata>>;
  all_metadata: Field<Metadata, "computed", Readonly<Metadata>>;
};

const fields: MetadataFields = {
  metadata: string("Metadata that it has. It may have other keys too, which are left alone.").map(),
  all_metadata: string("All its metadata, whoever set it.").map().computed().follows("metadata"),
};

/** Our pairs of a map that others write to as well. An import cannot tell ours, so it takes all. */
export function ownPairs(all: Body, known: Metadata, imported: boolean): Metadata {
  const ours = Object.entries(all).filter(([key]) => imported || Object.hasOwn(known, key));
  return Object.fromEntries(ours.map(([key, value]) => [key, asText(value)]));
}

/** Whether a configured map is known and all its pairs are there. After an import, that is no change. */
export function pairsAreAmong(asked: unknown, present: Metadata = {}): boolean {
  return isRecord(asked) && Object.entries(asked).every(([key, value]) => present[key] === value);
}

/** The keys that were ours and are no longer wanted. An import never leads to removing one. */
export function droppedKeys(prior: Metadata, wanted: Metadata, imported: boolean): string[] {
  return imported ? [] : without(Object.keys(prior), Object.keys(wanted));
}

/** `metadata` and `all_metadata`. `write` removes the dropped keys and merges the wanted pairs in. */
export function ownMetadata<R extends Row & { metadata: Metadata }>(
  collection: Collection<R>,
  write: (cloud: Cloud, id: string, dropped: readonly string[], wanted: Metadata) => Promise<void>,
): Part<R, MetadataFields> {
  return part(collection, {
    fields,
    plan(draft) {
      const isInForce = pairsAreAmong(draft.config.metadata, draft.prior?.all_metadata);
      if (draft.unclaimed("metadata") && isInForce) draft.keep("metadata");
    },
    createBody: ({ want }) => ({ metadata: isBlank(want.metadata) ? undefined : want.metadata }),
    update({ cloud, id, want, prior, unclaimed, record }) {
      const dropped = droppedKeys(prior.metadata, want.metadata, unclaimed("metadata"));
      const claims = { both: { ...want.metadata, ...prior.metadata }, wanted: want.metadata };
      return claiming(
        (metadata) => record({ metadata }),
        claims,
        () => write(cloud, id, dropped, want.metadata),
      );
    },
    read: ({ metadata: all }, { known, unclaimed }) => ({
      metadata: ownPairs(all, known.metadata, unclaimed("metadata")),
      all_metadata: all,
    }),
  });
}
