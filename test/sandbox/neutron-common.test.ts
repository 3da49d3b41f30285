import { expect, test } from "vitest";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { NO_SUCH_ID, neutronAs } from "./neutron-client.ts";

const cloud = await testCloud();
const noAdmin = Boolean(await cloud.lacks(["admin"]));
const { answers, make, edit, show, list, http } = await neutronAs("demo");

test("bodies are checked against the attribute table", async () => {
  for (const fields of [
    { colour: "red" },
    { id: NO_SUCH_ID },
    { tags: [] },
    { name: null },
    { name: "n".repeat(256) },
    { dns_domain: "no-dot" },
    { project_id: "other" },
  ]) {
    await make("networks", fields, "400 HTTPBadRequest");
  }
  await make("networks", { admin_state_up: "maybe" }, "400 InvalidInput");
  await make("networks", { mtu: 9000 }, "400 InvalidInput");
  await make("networks", { qos_policy_id: NO_SUCH_ID }, "404 QosPolicyNotFound");
  await make("ports", {}, "400 HTTPBadRequest");
  await answers("400 HTTPBadRequest", "POST", "networks", { name: "bare" });
  const network = await make("networks", { admin_state_up: "false", shared: false, vlan_transparent: true });
  const mtu = cloud.hasOvn ? 1442 : 1450;
  expect(network).toMatchObject({ admin_state_up: false, mtu, status: "ACTIVE", is_default: false });
  await edit(`networks/${network.id}`, { vlan_transparent: false }, "400 HTTPBadRequest");
  await answers("404 NetworkNotFound", "GET", `networks/${NO_SUCH_ID}`);
  await answers("404 PortNotFound", "DELETE", `ports/${NO_SUCH_ID}`);
});

test("tags raise the revision, which If-Match guards", async () => {
  const { id, revision_number } = await make("networks", {});
  const path = `networks/${id}`;
  const ifMatch = (revision) => ({ "if-match": `revision_number=${revision}` });
  await answers("200", "PUT", `${path}/tags`, { tags: ["a", "b c"] });
  await answers(
    "412 RevisionNumberConstraintFailed",
    "PUT",
    path,
    { network: { name: "x" } },
    ifMatch(revision_number),
  );
  await answers("500 HTTPInternalServerError", "PUT", `${path}/tags`, { tags: ["z"] }, ifMatch(revision_number));
  await answers("200", "PUT", path, { network: { name: "x" } }, ifMatch((await show(path)).revision_number));
  await answers("201", "PUT", `${path}/tags/d`);
  await answers("204", "DELETE", `${path}/tags/b%20c`);
  await answers("404 TagNotFound", "DELETE", `${path}/tags/b%20c`);
  await answers("400 InvalidInput", "PUT", `${path}/tags`, { tags: ["a", "a"] });
  // A real Neutron retries its database for three minutes before it gives this answer.
  if (cloud.sandbox) await answers("409 NeutronDbObjectDuplicateEntry", "PUT", `${path}/tags`, { tags: ["q", "Q"] });
  if (await cloud.has("extension:tag-creation")) await answers("200", "POST", `${path}/tags`, { tags: ["e"] });
  else await answers("201", "PUT", `${path}/tags/e`);
  expect((await show(path)).tags.toSorted()).toEqual(["a", "d", "e"]);
  expect((await make("ports", { network_id: id, tags: ["dropped"] })).tags).toEqual([]);
});

test("lists filter, sort, pick fields and page", async () => {
  const description = uniqueName();
  const { networks } = await answers("201", "POST", "networks", {
    networks: ["b", "a", "c"].map((name) => ({ name, description })),
  });
  await http.put(`networks/${networks[0].id}/tags`, { tags: ["x", "y"] });
  const base = `networks?description=${description}&sort_key=name&sort_dir=asc`;
  const names = async (query) => (await list(`${base}&${query}`)).map(({ name }) => name).join("");
  const expected = {
    "name=a&name=c": "ac",
    "name=A": "a",
    "name=": "",
    "tags=x,y": "b",
    "tags=x,z": "",
    "tags-any=x,z": "b",
    "not-tags=x": "ac",
    "shared=False": "abc",
    [`id=${networks[2].id}&id=${NO_SUCH_ID}`]: "c",
    [`limit=1&marker=${networks[1].id}`]: "b",
  };
  for (const [query, want] of Object.entries(expected)) expect.soft(await names(query), query).toBe(want);
  expect(await list(`${base}&name=a&fields=name`)).toEqual([{ name: "a" }]);
  const rels = async (limit) => (await http.get(`${base}&name=a&limit=${limit}`)).networks_links.map(({ rel }) => rel);
  expect([await rels(1), await rels(2)]).toEqual([["next", "previous"], ["previous"]]);
  // One plugin that cannot validate filters, such as VPNaaS, turns that off for all.
  await answers(
    (await http.find("extensions/filter-validation")) ? "400 HTTPBadRequest" : "200",
    "GET",
    "networks?colour=red",
  );
  await answers("400 HTTPBadRequest", "GET", "networks?sort_key=name");
  await answers("404 NetworkNotFound", "GET", `networks?limit=1&marker=${NO_SUCH_ID}`);
});

test.skipIf(noAdmin)("policy hides and guards what belongs to admins and other projects", async () => {
  const admin = await neutronAs("admin");
  const hidden = await admin.make("networks", {
    "provider:network_type": "vlan",
    "provider:physical_network": "physnet2",
  });
  const shared = await admin.make("networks", { shared: true });
  await admin.make("subnets", { network_id: shared.id, ip_version: 4, cidr: "10.1.0.0/24" });
  expect(await show(`networks/${shared.id}`)).not.toHaveProperty("provider:network_type");
  await answers("404 NetworkNotFound", "GET", `networks/${hidden.id}`);
  const denied = "403 PolicyNotAuthorized";
  await make("networks", { shared: true }, denied);
  await edit(`networks/${(await make("networks", {})).id}`, { shared: false }, denied);
  await edit(`networks/${shared.id}`, { name: "mine" }, denied);
  await make("subnets", { network_id: shared.id, ip_version: 4, cidr: "10.2.0.0/24" }, denied);
  await make("ports", { network_id: shared.id, fixed_ips: [{ ip_address: "10.1.0.9" }] }, denied);
  await make("ports", { network_id: shared.id, "binding:host_id": "host" }, denied);
  await admin.make("ports", { network_id: shared.id, "binding:profile": { a: 1 } }, cloud.isOld ? "201" : denied);
  await make("qos/policies", { name: "q" }, denied);
  const port = await make("ports", { network_id: shared.id });
  expect(port).not.toHaveProperty("binding:host_id");
  await admin.edit(`networks/${shared.id}`, { shared: false }, "409 InvalidSharedSetting");
  await admin.edit(`ports/${port.id}`, { "binding:host_id": "devcloud" });
  await expect
    .poll(() => admin.show(`ports/${port.id}`))
    .toMatchObject({ status: "ACTIVE", "binding:vif_type": "ovs" });
  await admin.edit(`ports/${port.id}`, { mac_address: "fa:16:3e:00:00:07" }, "409 PortBound");

  const wire = { "provider:network_type": "vlan", "provider:physical_network": "physnet2" };
  await admin.make(
    "networks",
    { ...wire, "provider:segmentation_id": hidden["provider:segmentation_id"] },
    "409 VlanIdInUse",
  );
  await admin.make("networks", { ...wire, "provider:physical_network": "nowhere" }, "400 InvalidInput");
  await admin.edit(`networks/${hidden.id}`, { "provider:network_type": "vxlan" }, "400 InvalidInput");
  const routed = await admin.make("networks", { segments: [wire, { "provider:network_type": "vxlan" }] });
  expect(routed.segments).toHaveLength(2);
  const [segment] = await admin.list(`segments?network_id=${routed.id}`);
  const subnet = { network_id: routed.id, ip_version: 4 };
  await admin.make("subnets", { ...subnet, cidr: "10.3.0.0/24", segment_id: segment.id });
  await admin.make("subnets", { ...subnet, cidr: "10.4.0.0/24" }, "400 SubnetsNotAllAssociatedWithSegments");
  const policy = await admin.make("qos/policies", { name: uniqueName(), shared: true });
  await make("networks", { qos_policy_id: policy.id });
  await admin.answers("409 QosPolicyInUse", "DELETE", `qos/policies/${policy.id}`);
});
