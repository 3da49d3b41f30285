// Designate's quotas. It tells the limits and not what is in use, so that is counted from its lists.
import type { Cloud } from "../../cloud/cloud.ts";
import { type Row, under, unwrap } from "../../cloud/rest/collection.ts";
import { allowancesIn, amountOf, inParent, one, sizeOf } from "../../kit/usage.ts";
import { elementsOf } from "../../schema/meaning.ts";
import { NEW_PARENT, type Quota, type QuotaSource, type Usage, type UsageOp, type Use } from "../../schema/usage.ts";
import { dnsQuotas, dnsZones, inProject, isOfZoneItself, recordSets } from "./api.ts";

const ZONE = "openstack_dns_zone_v2";
/** A new zone has its SOA and NS sets. They count as record sets, and their records do not. */
const OWN_SETS = 2;

const source: QuotaSource = {
  service: "dns",
  read: async (cloud, project) =>
    allowancesIn(unwrap(dnsQuotas, (await cloud.call(dnsQuotas, [project], { actsFor: project })).body)),
};

const setsOf = (cloud: Cloud, project_id: string, zone: string): Promise<Row[]> =>
  cloud.once(`record sets of ${zone}`, () => cloud.list(inProject(under(recordSets, zone), { project_id })));

const zones: Quota = {
  source,
  key: "zones",
  unit: "DNS zones",
  async count(cloud, project_id) {
    const rows = await cloud.list(inProject(dnsZones, { project_id }));
    return rows.filter((zone) => zone.project_id === project_id).length;
  },
};

const sets: Quota = {
  source,
  key: "zone_recordsets",
  unit: "record sets in one zone",
  count: async (cloud, project, zone = NEW_PARENT) =>
    zone === NEW_PARENT ? OWN_SETS : (await setsOf(cloud, project, zone)).length,
};

const records: Quota = {
  source,
  key: "zone_records",
  unit: "records in one zone",
  async count(cloud, project, zone = NEW_PARENT) {
    const rows = zone === NEW_PARENT ? [] : await setsOf(cloud, project, zone);
    return rows.flatMap((row) => (isOfZoneItself(row) ? [] : elementsOf(row.records))).length;
  },
};

const inOneSet: Quota = { source, key: "recordset_records", unit: "records in one set", isPerObject: true };

function countRecords(op: UsageOp): Use[] {
  const use = (quota: Quota): Use => amountOf(quota, sizeOf(op.values.records), "the number of its records");
  return [use(inOneSet), inParent(op, use(records), op.values.zone_id, ZONE)];
}

export const zoneUsage: Usage[] = [one(zones)];

export const recordSetUsage: Usage[] = [
  { count: (op) => [inParent(op, { quota: sets, amount: 1 }, op.values.zone_id, ZONE)] },
  { dependsOn: ["records"], count: countRecords },
];
