import { block, networkOf } from "../core/ip.ts";
import type { SeedNetwork } from "../core/seed.ts";
import type { Region } from "../core/service.ts";
import { stableUuid } from "../core/stable-uuid.ts";
import { ADMIN_PROJECT, DEMO_PROJECT } from "../keystone/directory.ts";
import { createNetwork } from "./networks.ts";
import type { NeutronState } from "./state.ts";
import { createSubnet } from "./subnets.ts";

/** The networks that a region starts with. */
export function seedNeutron({ name: region, seed }: Region, db: NeutronState): void {
  const add = ({ name, id, cidr, subnet }: SeedNetwork, values: Parameters<typeof createNetwork>[1]): void => {
    const { project_id } = values;
    const ctx = { db, caller: { userId: "", projectId: project_id, admin: true } };
    // Networks may share a name.
    const twins = db.networks.rows.by("name", name.toLowerCase()).length;
    const network_id = id ?? stableUuid(`network ${region} ${name.toLowerCase()} ${twins}`);
    createNetwork(ctx, { ...values, id: network_id, name });
    createSubnet(ctx, {
      id: stableUuid(`subnet ${network_id}`),
      project_id,
      network_id,
      name: subnet ?? `${name}-subnet`,
      ip_version: block(cidr).version,
      cidr: networkOf(cidr),
      enable_dhcp: !values["router:external"],
    });
  };
  for (const [index, network] of seed.external_networks.entries()) {
    add(network, {
      project_id: ADMIN_PROJECT.id,
      "router:external": true,
      is_default: index === 0,
      "provider:network_type": "flat",
      "provider:physical_network": index === 0 ? "public" : `public${index + 1}`,
    });
  }
  for (const network of seed.networks) add(network, { project_id: DEMO_PROJECT.id });
}
