import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { valueSpecs } from "../../kit/value-specs.ts";
import { int, ref, string } from "../../schema/field.ts";
import { dnsZones, inProject, isOfZoneItself, recordSets } from "./api.ts";
import { fullName, records, recordType } from "./records.ts";
import { awaitingStatus, owner, statusCheck, TIMEOUTS } from "./shared.ts";
import { recordSetUsage } from "./usage.ts";

const lifetime = part(recordSets, {
  fields: { ttl: int("The time to live in seconds; 0 for the zone's.").auto() },
  createBody: ({ want }) => ({ ttl: want.ttl || undefined }),
  updateBody: ({ want }) => ({ ttl: want.ttl || null }),
  read: ({ ttl }) => ({ ttl: Number(ttl ?? 0) }),
});

export const recordSet = restResource("openstack_dns_recordset_v2", recordSets, {
  doc: "The records of one name and type in a DNS zone.",
  usage: recordSetUsage,
  fields: {
    zone_id: ref(dnsZones, "Its zone.").required().forceNew().providerOnly(),
    name: fullName("Its full name, with the final dot."),
    type: recordType,
    description: string("Its description."),
    ...statusCheck,
  },
  collectionFor: inProject,
  idHasParent: true,
  timeouts: TIMEOUTS,
  managedBy: ({ row }) => (row && isOfZoneItself(row) ? "Designate" : undefined),
  identity: {
    format: "[<project id>/]<zone id>/<record set id>",
    of: (id, { zone_id, project_id }: Readonly<Record<string, unknown>>) =>
      [project_id, zone_id, id].filter(Boolean).join("/"),
    ofState: ({ id, project_id }, login) => [project_id || login.projectId, id].filter(Boolean).join("/"),
    parse(text) {
      const [, project_id, id, zone_id] = /^(?:([^/]+)\/)?(([^/]+)\/[^/]+)$/.exec(text) ?? [];
      return id ? { id, known: { zone_id, project_id } } : undefined;
    },
  },
})
  .with(records)
  .with(owner)
  .with(lifetime)
  .with(valueSpecs)
  .override(awaitingStatus(["records", "description", "ttl"]))
  .findBy([["zone_id", "name", "type"]], { actsForProject: true });
