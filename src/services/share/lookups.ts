import { lookup } from "../../kit/lookup.ts";
import { plainValues } from "../../kit/plain.ts";
import { onlyMatch, sample, search } from "../../kit/search.ts";
import { zoneListId } from "../../kit/zones.ts";
import { dataSource } from "../../schema/definition.ts";
import { ref, string } from "../../schema/field.ts";
import type { Fields } from "../../schema/spec.ts";
import { securityServices, shareSnapshots, shares, shareZones } from "./api.ts";
import { description, name } from "./fields.ts";
import { share } from "./share.ts";
import { shareNetwork } from "./share-network.ts";
import { snapshotFacts } from "./snapshot.ts";

const status = string("Its status, such as `available`.").auto();

const shareFilters = ["name", "description", "snapshot_id", "share_network_id", "is_public"] as const;

export const shareLookup = lookup(share, {
  doc: "Finds one share. With `is_public = true` it searches the public shares of every project.",
  filters: shareFilters,
  outputs: [...shareFilters, "project_id", "share_proto", "size", "export_locations", "availability_zone"],
  fields: {
    status,
    metadata: string("Pairs that its metadata must hold. Left out, all of its metadata.").map().auto().providerOnly(),
    export_location_path: string("A path at which it is exported.").providerOnly(),
  },
  async refine(rows, { cloud, want: { metadata, export_location_path } }) {
    const pairs = Object.entries(metadata);
    const labelled = rows.filter((row) => pairs.every(([key, value]) => row.metadata[key] === value));
    if (!export_location_path) return labelled;
    const exported = await cloud.list({ ...shares, microversion: "2.35" }, { export_location_path, is_public: "true" });
    const ids = new Set(exported.map(({ id }) => id));
    return labelled.filter(({ id }) => ids.has(id));
  },
  read: ({ metadata }) => ({ metadata }),
});

const networkFilters = [
  "name",
  "description",
  "neutron_net_id",
  "neutron_subnet_id",
  "network_type",
  "segmentation_id",
  "ip_version",
] as const;

export const shareNetworkLookup = lookup(shareNetwork, {
  doc: "Finds one share network.",
  filters: networkFilters,
  outputs: [...networkFilters, "project_id", "cidr", "security_service_ids"],
  fields: { security_service_id: ref(securityServices, "A security service that it has.") },
});

const snapshotFields = {
  name: name.auto(),
  description: description.auto(),
  status,
  share_id: ref(shares, "The share that it was taken of.").auto(),
  ...snapshotFacts,
};

export const snapshotLookup = dataSource<Fields>("openstack_sharedfilesystem_snapshot_v2", {
  doc: "Finds one snapshot of a share.",
  fields: snapshotFields,
  search: { filters: snapshotFields, rows: ({ cloud, want }) => search(cloud, shareSnapshots, snapshotFields, want) },
  async read({ cloud, want }) {
    const matches = await search(cloud, shareSnapshots, snapshotFields, want);
    const row = await onlyMatch(shareSnapshots.name, matches, want, sample(cloud, shareSnapshots));
    return { ...plainValues(snapshotFields, row), id: row.id };
  },
});

export const zonesLookup = dataSource("openstack_sharedfilesystem_availability_zones_v2", {
  doc: "Lists the availability zones for shares.",
  fields: { names: string("The zones' names, sorted.").list().computed() },
  async read({ cloud }) {
    const names = (await cloud.list(shareZones)).map((zone) => zone.name).sort();
    return { id: zoneListId(names), names };
  },
});
