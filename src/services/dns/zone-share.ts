import { listedVersions } from "../../cloud/rest/versions.ts";
import { restResource } from "../../kit/rest-resource.ts";
import type { Feature } from "../../schema/feature.ts";
import { ref, string } from "../../schema/field.ts";
import { dnsZones, inProject, zoneShares } from "./api.ts";
import { owner } from "./shared.ts";

/** Until it could share zones, Designate listed no minor version. */
const sharedZones: Feature = {
  name: "version 2.1 of Designate's API",
  async absence(cloud) {
    const listed = await listedVersions(cloud, "dns");
    return listed?.includes("2") && !listed.includes("2.1") ? "and this cloud has 2.0" : undefined;
  },
};

export const zoneShare = restResource("openstack_dns_zone_share_v2", zoneShares, {
  doc: "Lets another project keep record sets in a DNS zone.",
  needs: sharedZones,
  fields: {
    zone_id: ref(dnsZones, "The zone.").required().forceNew().providerOnly(),
    target_project_id: string("The project to share it with.").required().forceNew(),
  },
  collectionFor: inProject,
  identity: {
    format: "<zone id>/<share id>[/<project id>]",
    of: (id, { zone_id, project_id }: Readonly<Record<string, unknown>>) =>
      [zone_id, id, project_id].filter(Boolean).join("/"),
    ofState: ({ id, zone_id, project_id }, login) =>
      [zone_id, id, project_id || login.projectId].filter(Boolean).join("/"),
    parse(text) {
      const [, zone_id, id, project_id] = /^([^/]+)\/([^/]+)(?:\/([^/]+))?$/.exec(text) ?? [];
      return id ? { id, known: { zone_id, project_id } } : undefined;
    },
  },
})
  .with(owner)
  .findBy([["zone_id", "target_project_id"]], { actsForProject: true });
