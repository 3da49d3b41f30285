import type { Cloud } from "../../cloud/cloud.ts";
import { type Row, under } from "../../cloud/rest/collection.ts";
import { plainValues } from "../../kit/plain.ts";
import { matching, onlyMatch, sample } from "../../kit/search.ts";
import { lowerCase } from "../../kit/text-fields.ts";
import { instant, utcTime } from "../../kit/timestamps.ts";
import { dataSource } from "../../schema/definition.ts";
import { int, string } from "../../schema/field.ts";
import type { State } from "../../schema/inferred.ts";
import { dnsZones, inProject, zoneShares } from "./api.ts";

const allProjects = string('"true" searches every project, which needs admin.').providerOnly();

/** Designate applies these, and takes `*` in them for any text. */
const sentFilters = {
  name: string("Its name, with the final dot."),
  email: string("Its contact's address."),
  description: string("Its description."),
  status: string("Its status."),
  ttl: int("Its default time to live in seconds.").whenEmpty({ zero: "unset" }),
};

const checkedFilters = {
  type: string("`PRIMARY` or `SECONDARY`.").canonical(lowerCase),
  pool_id: string("The pool of name servers that serves it.").auto(),
  version: int("How often it has changed.").whenEmpty({ zero: "unset" }).auto(),
  serial: int("Its serial number.").whenEmpty({ zero: "unset" }).auto(),
  attributes: string("Its attributes.").map().auto(),
  masters: string("A secondary zone's sources.").set().auto(),
  created_at: instant("When it was made.").auto(),
  updated_at: instant("When it last changed.").auto(),
  transferred_at: instant("When a secondary zone was last copied.").auto(),
};

const zoneFilters = {
  ...sentFilters,
  ...checkedFilters,
  project_id: string("The project in whose name to search. Any but the provider's needs admin.").auto(),
};
const zoneFields = { ...zoneFilters, all_projects: allProjects };

async function matchingZones(cloud: Cloud, want: State<typeof zoneFields>): Promise<Row[]> {
  const { name, email, description, status, ttl, all_projects, project_id } = want;
  const zones = inProject(dnsZones, { project_id });
  const listed = await cloud.list(zones, { name, email, description, status, ttl, all_projects });
  const rows = listed.map((row) => ({
    ...row,
    created_at: utcTime(row.created_at),
    updated_at: utcTime(row.updated_at),
    transferred_at: utcTime(row.transferred_at),
  }));
  const filters = all_projects ? { ...checkedFilters, project_id: zoneFields.project_id } : checkedFilters;
  return matching(rows, filters, want);
}

export const zoneLookup = dataSource("openstack_dns_zone_v2", {
  doc: "Finds one DNS zone. A `*` in `name`, `email` or `description` stands for any text.",
  fields: zoneFields,
  search: { filters: zoneFilters, rows: ({ cloud, want }) => matchingZones(cloud, want) },
  async read({ cloud, want }) {
    const zones = inProject(dnsZones, want);
    const row = await onlyMatch(zones.name, await matchingZones(cloud, want), want, sample(cloud, zones));
    return { ...(plainValues(zoneFields, row) as typeof want), id: row.id };
  },
});

const shareFilters = {
  zone_id: string("The zone.").required(),
  share_id: string("The share's id.").api("id").auto(),
  target_project_id: string("The project that the zone is shared with."),
};

const shareFields = {
  ...shareFilters,
  project_id: string("The project that owns the zone. Any but the provider's needs admin."),
  all_projects: allProjects,
};

function sharesOfZone(cloud: Cloud, want: State<typeof shareFields>): Promise<Row[]> {
  return cloud.list(inProject(under(zoneShares, want.zone_id), want), { all_projects: want.all_projects });
}

export const zoneShareLookup = dataSource("openstack_dns_zone_share_v2", {
  doc: "Finds one share of a DNS zone.",
  fields: shareFields,
  search: {
    filters: { ...shareFilters, project_id: shareFields.project_id },
    rows: async ({ cloud, want }) => matching(await sharesOfZone(cloud, want), shareFilters, want),
  },
  async read({ cloud, want }) {
    const rows = await sharesOfZone(cloud, want);
    const row = await onlyMatch(zoneShares.name, matching(rows, shareFilters, want), want, async () => rows);
    return { ...(plainValues(shareFields, row) as typeof want), id: row.id };
  },
});
