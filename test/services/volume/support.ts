import { cirrosId, make } from "../../scenarios/volume/support.ts";
import { testCloud, uniqueName } from "../../support/cloud.ts";
import { driver } from "../../support/driver.ts";

export const VOLUME = "blockstorage_volume_v3";
export const ATTACH = "compute_volume_attach_v2";

export const cloud = await testCloud();
export const cinder = cloud.http("volume");
const nova = cloud.http("compute");
export const image_id = await cirrosId(cloud.http("image"));

export const show = async (id) => (await cinder.find(`volumes/${id}`))?.volume;
export const refusal = (status, name, message) => ({ status, body: { [name]: { code: status, message } } });
export const actions = (d) =>
  d.writes().flatMap(({ path, body }) => (path.endsWith("/action") ? Object.keys(body) : []));

export function newServer() {
  const server = { name: uniqueName(), imageRef: image_id, flavorRef: "1", networks: "none" };
  return make(nova, "server", server, "ACTIVE", { "openstack-api-version": "compute 2.37" });
}

export async function newType(extra_specs = {}) {
  return (await cloud.http("volume", "admin").post("types", { volume_type: { name: uniqueName(), extra_specs } }))
    .volume_type;
}

export async function start(config = {}) {
  const d = await driver();
  const [it, instance_id] = await Promise.all([d.create(VOLUME, { size: 1, ...config }), newServer()]);
  return { d, it, instance_id, link: { instance_id, volume_id: it.id } };
}

export async function attached(config = {}) {
  const started = await start(config);
  const attachment = await started.d.create(ATTACH, started.link);
  started.d.mark();
  return { ...started, attachment };
}
