import { ADMIN_PROJECT } from "../keystone/directory.ts";
import { createNetwork } from "./networks.ts";
import type { NeutronState } from "./state.ts";
import { createSubnet } from "./subnets.ts";

/** The external network that a region starts with. */
export function seedNeutron(db: NeutronState): void {
  const project_id = ADMIN_PROJECT.id;
  const ctx = { db, caller: { userId: "", projectId: project_id, admin: true } };
  const { id } = createNetwork(ctx, {
    project_id,
    name: "public",
    "router:external": true,
    is_default: true,
    "provider:network_type": "flat",
    "provider:physical_network": "public",
  });
  createSubnet(ctx, {
    project_id,
    network_id: id,
    name: "public-subnet",
    ip_version: 4,
    cidr: "203.0.113.0/24",
    enable_dhcp: false,
  });
}
