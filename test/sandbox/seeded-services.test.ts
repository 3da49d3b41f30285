// The real test cloud has one host in a zone and takes no seed, so these run on sandboxes of their own.
import { expect, onTestFinished, test } from "vitest";
import type { Seed } from "../../src/sandbox/core/seed.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { Http, type Json, logIn, type Service } from "../support/http.ts";
import { MANILA_VERSION, refusal } from "./quota-project.ts";

const NEWER = { "openstack-api-version": "compute 2.74" };
const availability_zones = [
  { name: "b", hosts: 2 },
  { name: "a", hosts: 1 },
];

async function seeded(seed: Partial<Seed>, transitionMs = 0) {
  const sandbox = await startSandbox({ seed, transitionMs });
  onTestFinished(() => sandbox.close());
  const sessions = { demo: await logIn(sandbox.env()), admin: await logIn(sandbox.env("admin")) };
  const http = (service: Service, user = "demo") => new Http(async () => sessions[user], service);
  return { http, sandbox };
}

test("flavors, images, types and key pairs come from the seed, with the same ids in every run", async () => {
  const seed = {
    flavors: [{ name: "b3-8", vcpus: 2, ram: 8192, disk: 50, extra_specs: { class: "fast" } }],
    images: [{ name: "Debian" }, { name: "Debian", min_disk: 3, properties: { os_distro: "debian" } }],
    volume_types: [{ name: "classic" }, { name: "fast" }],
    share_types: [{ name: "nfs", share_servers: false }],
  };
  const catalog = async ({ http }) => ({
    flavors: (await http("compute").get("flavors/detail", NEWER)).flavors,
    images: (await http("image").get("images")).images,
    volumeTypes: [(await http("volume").get("types/default")).volume_type],
    shareTypes: [(await http("share").get("types/default")).share_type],
  });
  const first = await seeded({ ...seed, key_pairs: [{ name: "deploy" }] });
  const [one, other] = [await catalog(first), await catalog(await seeded(seed))];
  expect(one).toMatchObject({
    flavors: seed.flavors,
    images: [{ min_disk: 3, os_distro: "debian" }, { min_disk: 0 }],
    volumeTypes: [{ name: "classic" }],
    shareTypes: [{ name: "nfs" }],
  });
  const ids = (lists: Json) => Object.values<Json>(lists).flatMap((rows) => rows.map(({ id }) => id));
  expect(ids(other)).toEqual(ids(one));
  expect((await first.http("compute").get("os-keypairs/deploy")).keypair.public_key).toMatch(/^ssh-rsa /);
});

test("volumes and shares go to the first zone, unless they name another or have a source", async () => {
  const { http } = await seeded({ availability_zones });
  const [cinder, manila] = [http("volume"), http("share")];
  const volume = async (fields) => (await cinder.post("volumes", { volume: { size: 1, ...fields } })).volume;
  expect((await volume({})).availability_zone).toBe("b");
  const source_volid = (await volume({ availability_zone: "a" })).id;
  expect((await volume({ source_volid })).availability_zone).toBe("a");
  await expect(volume({ source_volid, availability_zone: "b" })).rejects.toThrow("same availability zone");
  await expect(volume({ availability_zone: "nova" })).rejects.toThrow("is invalid");
  const zones = (await manila.get("availability-zones", MANILA_VERSION)).availability_zones;
  expect(zones.map(({ name }) => name)).toEqual(["b", "a"]);
  for (const availability_zone of [undefined, "a"]) {
    const share = { size: 1, share_proto: "NFS", share_type: "serverless", availability_zone };
    const { id } = (await manila.post("shares", { share })).share;
    expect((await manila.get(`shares/${id}`)).share.availability_zone).toBe(availability_zone ?? "b");
  }
});

test("servers are placed by zone, host and group", async () => {
  const { http } = await seeded({ availability_zones });
  const nova = http("compute", "admin");
  const imageRef = (await http("image").get("images")).images[0].id;
  const request = (fields) => ({ server: { name: "web", flavorRef: "1", imageRef, networks: "none", ...fields } });
  const boot = async (fields, hints = {}) => {
    const { id } = (await nova.post("servers", { ...request(fields), "os:scheduler_hints": hints }, NEWER)).server;
    return (await nova.get(`servers/${id}`)).server;
  };
  const hostOf = (server) => server["OS-EXT-SRV-ATTR:host"] ?? server.status;
  const hostsUnder = async (policy, count, fields = {}, rules = {}) => {
    const { server_group } = await nova.post("os-server-groups", { server_group: { name: "g", policy, rules } }, NEWER);
    const hosts: string[] = [];
    while (hosts.length < count) hosts.push(hostOf(await boot(fields, { group: server_group.id })));
    return hosts.sort();
  };
  const inB = { availability_zone: "b" };
  expect(await hostsUnder("anti-affinity", 4)).toEqual(["ERROR", "a-1", "b-1", "b-2"]);
  expect(await hostsUnder("anti-affinity", 5, inB, { max_server_per_host: 2 })).toEqual([
    "ERROR",
    "b-1",
    "b-1",
    "b-2",
    "b-2",
  ]);
  expect(await hostsUnder("soft-anti-affinity", 3, inB)).toEqual(["b-1", "b-1", "b-2"]);
  expect(await hostsUnder("affinity", 3)).toEqual(["b-2", "b-2", "b-2"]);
  expect(await hostsUnder("soft-affinity", 3)).toEqual(["b-1", "b-1", "b-1"]);

  const [zoned, forced, requested] = [
    await boot({ availability_zone: "a" }),
    await boot({ availability_zone: "b:a-1" }),
    await boot({ host: "b-2" }),
  ];
  expect([zoned, forced, requested].map(hostOf)).toEqual(["a-1", "a-1", "b-2"]);
  expect(forced).toMatchObject({ hostId: zoned.hostId, "OS-EXT-AZ:availability_zone": "a" });
  expect(requested.hostId).not.toBe(zoned.hostId);
  const asMember = async (availability_zone) =>
    refusal(await http("compute").request("POST", "servers", request({ availability_zone }), NEWER));
  expect(await asMember("nova")).toBe("400 The requested availability zone is not available");
  expect(await asMember("b:b-1")).toMatch(/^403 /);
  const { availabilityZoneInfo } = await nova.get("os-availability-zone/detail");
  expect(availabilityZoneInfo.map(({ hosts }) => Object.keys(hosts))).toEqual([["b-1", "b-2"], ["a-1"]]);
});

test("seeded limits hold, and an extension that is under way counts against them", async () => {
  const quotas = { volume: { gigabytes: 3 }, load_balancer: { loadbalancer: 2 } };
  const { http, sandbox } = await seeded({ quotas }, 600_000);
  const cinder = http("volume");
  const { id, "os-vol-tenant-attr:tenant_id": project } = (await cinder.post("volumes", { volume: { size: 1 } }))
    .volume;
  sandbox.patch("volumes", id, { status: "available" });
  await cinder.post(`volumes/${id}/action`, { "os-extend": { new_size: 3 } });
  const { gigabytes } = (await cinder.get(`os-quota-sets/${project}?usage=true`)).quota_set;
  expect(gigabytes).toEqual({ limit: 3, in_use: 1, reserved: 2 });
  expect((await cinder.request("POST", "volumes", { volume: { size: 1 } })).status).toBe(413);
  expect((await http("load-balancer").get(`lbaas/quotas/${project}`)).quota.load_balancer).toBe(2);
});
