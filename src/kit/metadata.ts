import type { Cloud } from "../cloud/cloud.ts";
import type { Collection, Row } from "../cloud/collection.ts";
import { type Field, string } from "../schema/field.ts";
import { isBlank, isRecord } from "../schema/values.ts";
import { claiming, without } from "./members.ts";
import { type Part, part } from "./part.ts";

type Metadata = Record<string, string>;
type MetadataFields = {
  metadata: Field<Metadata, "optional", Readonly<Metadata>>;
  all_metadata: Field<Metadata, "computed", Readonly<Metadata>>;
};

const fields: MetadataFields = {
  metadata: string("Metadata that it has. It may have other keys too, which are left alone.").map(),
  all_metadata: string("All its metadata, whoever set it.").map().computed().follows("metadata"),
};

/** `metadata` and `all_metadata`. `write` removes the dropped keys and merges the wanted pairs in. */
export function ownMetadata<R extends Row & { metadata: Metadata }>(
  collection: Collection<R>,
  write: (cloud: Cloud, id: string, dropped: readonly string[], wanted: Metadata) => Promise<void>,
): Part<R, MetadataFields> {
  return part(collection, {
    fields,
    plan(draft) {
      // An import cannot tell our keys from others', so it never leads to removing one.
      const asked = draft.config.metadata;
      if (!draft.unclaimed("metadata") || !isRecord(asked)) return;
      const present = draft.prior?.all_metadata ?? {};
      if (Object.entries(asked).every(([key, value]) => present[key] === value)) draft.keep("metadata");
    },
    createBody: ({ want }) => ({ metadata: isBlank(want.metadata) ? undefined : want.metadata }),
    update({ cloud, id, want, prior, unclaimed, record }) {
      const dropped = unclaimed("metadata") ? [] : without(Object.keys(prior.metadata), Object.keys(want.metadata));
      const claims = { both: { ...want.metadata, ...prior.metadata }, wanted: want.metadata };
      return claiming(
        (metadata) => record({ metadata }),
        claims,
        () => write(cloud, id, dropped, want.metadata),
      );
    },
    read({ metadata: all }, { known, unclaimed }) {
      const ours = Object.entries(all).filter(([key]) => unclaimed("metadata") || Object.hasOwn(known.metadata, key));
      return { metadata: Object.fromEntries(ours), all_metadata: all };
    },
  });
}
