import { restResource } from "../../kit/rest-resource.ts";
import { ref, string } from "../../schema/field.ts";
import { dnsZones, inProject, zoneShares } from "./api.ts";
import { owner } from "./shared.ts";

export const zoneShare = restResource("openstack_dns_zone_share_v2", zoneShares, {
  doc: "Lets another project keep record sets in a DNS zone.",
  fields: {
    zone_id: ref(dnsZones, "The zone.").required().forceNew().providerOnly(),
    target_project_id: string("The project to share it with.").required().forceNew(),
  },
  collectionFor: inProject,
  identity: {
    format: "<zone id>/<share id>[/<project id>]",
    of: (id, { zone_id, project_id }: Readonly<Record<string, unknown>>) =>
      [zone_id, id, project_id].filter(Boolean).join("/"),
    parse(text) {
      const [, zone_id, id, project_id] = /^([^/]+)\/([^/]+)(?:\/([^/]+))?$/.exec(text) ?? [];
      return id ? { id, known: { zone_id, project_id } } : undefined;
    },
  },
})
  .with(owner)
  .findBy([["zone_id", "target_project_id"]], { actsForProject: true });
