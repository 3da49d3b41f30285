import type { Cloud } from "../cloud/cloud.ts";
import type { Body, Collection, Row } from "../cloud/rest/collection.ts";
import { type Field, string } from "../schema/field.ts";
import { isBlank } from "../schema/values.ts";
import { claiming, without } from "./members.ts";
import { type Part, part } from "./part.ts";
import { asText } from "./plain.ts";
import { removeKeys } from "./url-keys.ts";

type Metadata = Record<string, string>;
type MetadataFields = {
  metadata: Field<Metadata, "optional", Readonly<Metadata>>;
  all_metadata: Field<Metadata, "computed", Readonly<Metadata>>;
};

const fields: MetadataFields = {
  metadata: string("Metadata that it has. It may have other keys too, which are left alone.").map(),
  all_metadata: string("All its metadata, whoever set it.").map().computed().follows("metadata"),
};

/** Our own pairs in a map that others write to as well. An import cannot tell which are ours, so it takes all. */
export function ownPairs(all: Body, known: Metadata, importing: boolean): Metadata {
  const ours = Object.entries(all).filter(([key]) => importing || Object.hasOwn(known, key));
  return Object.fromEntries(ours.map(([key, value]) => [key, asText(value)]));
}

/** The keys that were ours and are no longer wanted. */
export function droppedKeys(prior: Metadata, wanted: Metadata): string[] {
  return without(Object.keys(prior), Object.keys(wanted));
}

/** `metadata` and `all_metadata`. `write` removes the dropped keys and merges the wanted pairs in. */
export function ownMetadata<R extends Row & { metadata: Metadata }>(
  collection: Collection<R>,
  write: (cloud: Cloud, id: string, dropped: readonly string[], wanted: Metadata) => Promise<void>,
): Part<R, MetadataFields> {
  return part(collection, {
    fields,
    createBody: ({ want }) => ({ metadata: isBlank(want.metadata) ? undefined : want.metadata }),
    update({ cloud, id, want, prior, record }) {
      const dropped = droppedKeys(prior.metadata, want.metadata);
      const claims = { both: { ...want.metadata, ...prior.metadata }, wanted: want.metadata };
      return claiming(
        (metadata) => record({ metadata }),
        claims,
        () => write(cloud, id, dropped, want.metadata),
      );
    },
    read: ({ metadata: all }, { known, importing }) => ({
      metadata: ownPairs(all, known.metadata, importing),
      all_metadata: all,
    }),
  });
}

/** `ownMetadata` for a service that serves it at `<object>/metadata`, where a POST merges and a PUT replaces. */
export function metadataSubresource<R extends Row & { metadata: Metadata }>(
  collection: Collection<R>,
): Part<R, MetadataFields> {
  return ownMetadata(collection, async (cloud, id, dropped, wanted) => {
    await removeKeys(dropped, {
      remove: (key) => cloud.call(collection, [id, "metadata", key], { method: "DELETE" }),
      read: async () => (await cloud.fetch(collection, id))?.metadata,
      replace: (metadata) => cloud.call(collection, [id, "metadata"], { method: "PUT", body: { metadata } }),
    });
    if (isBlank(wanted)) return;
    await cloud.call(collection, [id, "metadata"], { method: "POST", body: { metadata: wanted }, repeatable: true });
  });
}
