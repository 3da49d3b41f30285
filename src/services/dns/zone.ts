import { erasesItself } from "../../kit/erasures.ts";
import { ownPairs } from "../../kit/metadata.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { valueSpecs } from "../../kit/value-specs.ts";
import { int, string } from "../../schema/field.ts";
import { isUnconfirmed } from "../../schema/imported.ts";
import { isBlank, isRecord, NOT_READ } from "../../schema/values.ts";
import { dnsZones, inProject } from "./api.ts";
import { fullName } from "./records.ts";
import { awaitingStatus, owner, statusCheck, TIMEOUTS } from "./shared.ts";
import { zoneUsage } from "./usage.ts";

const contact = part(dnsZones, {
  fields: { email: string("Its contact's address, which a primary zone needs.").whenEmpty({ omitted: "keeps" }) },
  createBody: ({ want }) => ({ email: want.email }),
  updateBody: ({ want }) => ({ email: want.email }),
  // A secondary zone shows the operator's address, whatever was sent.
  read: ({ type, email }) => ({ email: type === "SECONDARY" ? NOT_READ : email }),
});

/** Attributes that the cloud adds must not replace the zone with all its records. */
const attributes = part(dnsZones, {
  fields: { attributes: string("Hints for the choice of its pool, such as `pool_id`.").map().forceNew().partlyRead() },
  plan(draft) {
    const asked = draft.planned("attributes");
    const isInForce =
      isRecord(asked) && Object.entries(asked).every(([key, value]) => draft.prior?.attributes[key] === value);
    if (isUnconfirmed(draft.privateState, "attributes") && isInForce) draft.recordOnly("attributes");
  },
  createBody: ({ want }) => ({ attributes: isBlank(want.attributes) ? undefined : want.attributes }),
  read: (zone, { known, importing }) => ({
    attributes: ownPairs(zone.attributes, known.attributes, importing),
  }),
});

export const zone = restResource("openstack_dns_zone_v2", dnsZones, {
  doc: "A DNS zone.",
  usage: zoneUsage,
  erases: erasesItself("the records of the zone"),
  fields: {
    name: fullName("Its name, with the final dot."),
    type: string("A secondary zone copies its records from `masters`.").oneOf("PRIMARY", "SECONDARY").auto().forceNew(),
    description: string("Its description."),
    ttl: int("The time to live, in seconds, of records that state none.").whenEmpty({ zero: "unset" }).auto(),
    masters: string("A secondary zone's sources, each an address with an optional port.")
      .canonical((text) => text.replace(/^([^:]*):53$/, "$1"))
      .set(),
    ...statusCheck,
  },
  collectionFor: inProject,
  timeouts: TIMEOUTS,
  identity: {
    format: "<id>[:<project id>]",
    of: (id, { project_id }: Readonly<Record<string, unknown>>) => (project_id ? `${id}:${project_id}` : id),
    ofState: ({ id, project_id }, login) => [id, project_id || login.projectId].filter(Boolean).join(":"),
    parse(text) {
      const [id = "", project_id, ...rest] = text.split(":");
      return rest.length === 0 ? { id, known: { project_id } as object } : undefined;
    },
  },
})
  .with(owner)
  .with(contact)
  .with(attributes)
  .with(valueSpecs)
  .override(awaitingStatus(["email", "description", "ttl", "masters"]))
  .findBy([["name"]], { actsForProject: true });
