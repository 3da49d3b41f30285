// What the server tests stand on.
import { expect } from "vitest";
import { uniqueName } from "../../support/cloud.ts";
import type { Driver } from "../../support/driver.ts";
import type { Json } from "../../support/http.ts";
import { cloud, neutron } from "../network/networking.ts";

export const SERVER = "compute_instance_v2";
export const nova = cloud.http("compute");
export const glance = cloud.http("image");
export const cinder = cloud.http("volume");
export const cirros: string = (await glance.get("images?name=cirros")).images[0].id;

export const networkId: string = (await neutron.post("networks", { network: {} })).network.id;
await neutron.post("subnets", { subnet: { network_id: networkId, cidr: "10.9.0.0/22", ip_version: 4 } });

export const bare = { name: "web", flavor_id: "1", network: [{ uuid: networkId }] };
export const small = { ...bare, image_id: cirros };
export const rootVolume = { source_type: "image", uuid: cirros, destination_type: "volume", volume_size: 2 };

export const showServer = async (id: string): Promise<Json> =>
  (await nova.get(`servers/${id}`, { "openstack-api-version": "compute 2.26" })).server;

export const volumesOf = async (id: string): Promise<Json[]> =>
  (await showServer(id))["os-extended-volumes:volumes_attached"];

export const sizeOf = async (id: string): Promise<number> => (await cinder.get(`volumes/${id}`)).volume.size;

/** The server actions sent since the mark. */
export const actions = (d: Driver): string[] =>
  d.writes().flatMap(({ path, body }) => (/servers\/.*\/action$/.test(path) ? Object.keys(body as Json) : []));

export const bootRequest = (d: Driver): Json => d.writes().findLast(({ path }) => path.endsWith("/servers"));

export async function newImage(d: Driver, name = uniqueName()): Promise<string> {
  const { id } = await glance.post("images", { name, disk_format: "raw", container_format: "bare" });
  d.sandbox.patch("images", id, { status: "active", size: 1 });
  return id;
}

export async function newFlavor(name = uniqueName()): Promise<string> {
  const flavor = { name, ram: 64, vcpus: 1, disk: 1 };
  return (await cloud.http("compute", "admin").post("flavors", { flavor })).flavor.id;
}

export async function newVolume(volume: Json): Promise<string> {
  const { id } = (await cinder.post("volumes", { volume })).volume;
  await expect
    .poll(async () => (await cinder.get(`volumes/${id}`)).volume.status, { interval: 20, timeout: 60_000 })
    .toBe("available");
  return id;
}

export async function newServerGroup(): Promise<string> {
  return (await nova.post("os-server-groups", { server_group: { name: "g", policies: ["affinity"] } })).server_group.id;
}
