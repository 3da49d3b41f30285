// A configuration of every type that the sandbox serves and whose create makes an object, and the list that shows such objects.

import { networkId, newVolume, SERVER, small } from "../services/compute/servers.ts";
import { traffic } from "../services/load-balancer/listeners.ts";
import { cloud, INTERFACE, lan, newPort, ROUTER, samples } from "../services/network/networking.ts";
import {
  ACCESS,
  networkConfig,
  ruleConfig,
  SERVICE,
  SHARE,
  SHARE_NETWORK,
  shareConfig,
} from "../services/share/shares.ts";
import { uniqueName } from "../support/cloud.ts";
import { type Driver, driver } from "../support/driver.ts";
import type { Json, Service } from "../support/http.ts";
import { WITH_RULES } from "../support/objects/share.ts";

export interface Kind {
  type: string;
  label?: string;
  service: Service;
  user?: "admin";
  /** It has no token: only a parent of this run is proof, or nothing is. */
  proof?: "parent" | "none";
  hasParent?: boolean;
  config(d: Driver): Json;
  list(config: Json): string;
}

const WITH_PARENT = /subnet|port|rule|interface|attach|^lb_|sharenetwork|access/;
const WITHOUT_TOKEN = /secgroup_rule|router_interface|volume_attach/;

const kind = (type, service, list, config, extra = {}): Kind => ({
  type,
  service,
  config,
  list: typeof list === "string" ? () => list : list,
  hasParent: WITH_PARENT.test(type),
  proof: WITHOUT_TOKEN.test(type) ? "parent" : undefined,
  ...extra,
});
const admin = { user: "admin" };
const server = async (d) => (await d.create(SERVER, small)).id;
const nics = ({ instance_id }) => `servers/${instance_id}/os-interface`;
const routerPorts = ({ router_id }) => `ports?device_id=${router_id}`;
const child = (type, list) => kind(type, "load-balancer", list, async (d) => (await traffic(d)).configs[type]);
const PUBLIC_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl";

export const kinds: Kind[] = [
  ...samples.flatMap(({ type, path, config }) =>
    path ? [kind(type, "network", type === INTERFACE ? routerPorts : path, config)] : [],
  ),
  kind(
    INTERFACE,
    "network",
    routerPorts,
    async (d) => ({ router_id: (await d.create(ROUTER, {})).id, port_id: await newPort(d, await lan(d)) }),
    { label: "by port" },
  ),
  kind(SERVER, "compute", "servers/detail", () => small),
  kind("compute_keypair_v2", "compute", "os-keypairs", () => ({ name: uniqueName(), public_key: PUBLIC_KEY }), {
    proof: "none",
    label: "given",
  }),
  kind("compute_keypair_v2", "compute", "os-keypairs", () => ({ name: uniqueName() })),
  kind("compute_servergroup_v2", "compute", "os-server-groups", () => ({ name: "g", policies: ["affinity"] }), {
    proof: "none",
  }),
  kind(
    "compute_flavor_v2",
    "compute",
    "flavors?is_public=None",
    () => ({ name: uniqueName(), ram: 64, vcpus: 1, disk: 1 }),
    admin,
  ),
  kind("compute_interface_attach_v2", "compute", nics, async (d) => ({
    instance_id: await server(d),
    network_id: networkId,
  })),
  kind(
    "compute_volume_attach_v2",
    "compute",
    ({ instance_id }) => `servers/${instance_id}/os-volume_attachments`,
    async (d) => ({ instance_id: await server(d), volume_id: await newVolume({ size: 1 }) }),
  ),
  kind("blockstorage_volume_v3", "volume", "volumes/detail", () => ({ size: 1 })),
  kind("images_image_v2", "image", "images?limit=1000", () => ({
    name: "i",
    container_format: "bare",
    disk_format: "raw",
    local_file_path: import.meta.filename,
  })),
  kind("lb_loadbalancer_v2", "load-balancer", "lbaas/loadbalancers", async (d) => ({
    vip_subnet_id: (await lan(d)).subnet_id,
  })),
  kind("lb_pool_v2", "load-balancer", "lbaas/pools", async (d) => ({
    loadbalancer_id: (await traffic(d)).configs.lb_listener_v2.loadbalancer_id,
    protocol: "HTTP",
    lb_method: "ROUND_ROBIN",
  })),
  kind(
    "lb_member_v2",
    "load-balancer",
    ({ pool_id }) => `lbaas/pools/${pool_id}/members`,
    async (d) => ({
      pool_id: (await traffic(d)).configs.lb_monitor_v2.pool_id,
      address: "10.62.0.50",
      protocol_port: 80,
    }),
  ),
  child("lb_listener_v2", "lbaas/listeners"),
  child("lb_monitor_v2", "lbaas/healthmonitors"),
  child("lb_l7policy_v2", "lbaas/l7policies"),
  child("lb_l7rule_v2", ({ l7policy_id }) => `lbaas/l7policies/${l7policy_id}/rules`),
  kind(SHARE, "share", "shares/detail", () => shareConfig()),
  kind(SHARE_NETWORK, "share", "share-networks", networkConfig),
  kind(SERVICE, "share", "security-services", () => ({ type: "ldap", user: "u", password: "a secret" })),
  kind(
    ACCESS,
    "share",
    ({ share_id }) => `share-access-rules?share_id=${share_id}`,
    async (d) => ruleConfig((await d.create(SHARE, shareConfig())).id),
  ),
];

export const kindOf = (type: string): Kind => kinds.find((each) => each.type === type) as Kind;

export const isCreate = ({ method, path }) =>
  (method === "POST" && !path.endsWith("/tokens")) || path.endsWith("/add_router_interface");

/** A run that is about to create one object, whose parents are an earlier run's. `added` counts what the cloud gains. */
export async function prepare({ type, service, user, config: configure, list }: Kind, { inOneRun = false } = {}) {
  const first = await driver({ user });
  const config = await configure(first);
  const listed = async (): Promise<Json[]> =>
    Object.values(await cloud.http(service, user).get(list(config), WITH_RULES)).find(Array.isArray) as Json[];
  const before = (await listed()).length;
  const d = inOneRun ? first : await driver({ user });
  d.mark();
  return { d, config, it: d.resource(type), listed, added: async () => (await listed()).length - before };
}
