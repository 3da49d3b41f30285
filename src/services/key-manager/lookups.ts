import { lookup } from "../../kit/lookup.ts";
import { isTime, utcTime } from "../../kit/timestamps.ts";
import { plainRegion } from "../../schema/definition.ts";
import { bool, type Field, string } from "../../schema/field.ts";
import { readPayload } from "./api.ts";
import { container } from "./container.ts";
import { readMetadata } from "./metadata.ts";
import { secret } from "./secret.ts";

const COMPARISON = /^[gl]te?:/;

function timeFilter(what: string): Field<string> {
  return string(`When it ${what}: an RFC 3339 time, alone or after \`gt:\`, \`gte:\`, \`lt:\` or \`lte:\`.`)
    .providerOnly()
    .check((text) =>
      isTime(text.replace(COMPARISON, ""))
        ? undefined
        : "must be a time such as 2040-01-31T12:00:00Z, alone or after gt:, gte:, lt: or lte:",
    );
}

/** Barbican compares times without their zones. */
const inUtc = (filter: string | undefined): string | undefined => filter?.replace(/\d.*/, utcTime);

export const secretLookup = lookup(secret, {
  doc: "Finds one secret, and puts its payload into the state.",
  filters: ["name", "secret_type", "algorithm", "bit_length", "mode"],
  outputs: ["secret_ref", "content_types", "creator_id", "status", "expiration", "created_at", "updated_at", "acl"],
  fields: {
    region: plainRegion,
    acl_only: bool("Search the secrets whose access lists name you, in place of the project's.").providerOnly(),
    created_at_filter: timeFilter("was made"),
    updated_at_filter: timeFilter("last changed"),
    expiration_filter: timeFilter("expires"),
    payload: string("The secret itself: text as it is, and anything else in base64.").sensitive().computed(),
    payload_content_type: string("The payload's media type.").computed(),
    payload_content_encoding: string("Always empty: the cloud does not keep it.").computed(),
    metadata: string("Its metadata.").map().computed(),
  },
  query: (want) => ({
    // Barbican decodes a name twice. Its own names for these two filters are left out, since rows are checked here.
    name: "name" in want && typeof want.name === "string" ? encodeURIComponent(want.name) : undefined,
    algorithm: undefined,
    bit_length: undefined,
    acl_only: want.acl_only || undefined,
    created: inUtc(want.created_at_filter),
    updated: inUtc(want.updated_at_filter),
    expiration: inUtc(want.expiration_filter),
  }),
  read: async (row, { cloud }) => ({
    payload: await readPayload(cloud, row),
    payload_content_type: row.content_types?.default,
    metadata: await readMetadata(cloud, row.id),
  }),
});

export const containerLookup = lookup(container, {
  doc: "Finds one container of secrets.",
  filters: ["name"],
  outputs: [
    "type",
    "secret_refs",
    "container_ref",
    "creator_id",
    "status",
    "consumers",
    "created_at",
    "updated_at",
    "acl",
  ],
  fields: { region: plainRegion },
});
