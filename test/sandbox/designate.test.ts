import { expect, onTestFinished, test } from "vitest";
import { testCloud, uniqueName } from "../support/cloud.ts";

const cloud = await testCloud();
const dns = cloud.http("dns");

async function answer(method, path, body?) {
  const reply = await dns.request(method, path, body);
  return [reply.status, reply.status < 400 ? reply.body.action : reply.body.type];
}

test("zones and record sets are made, refused, filtered, paged, changed and deleted", async (context) => {
  if (await cloud.lacks(["dns"])) context.skip();
  const name = `${uniqueName()}.example.org.`;
  const attributes = { constructor: "kept" };
  const zone = await dns.post("zones", { name, email: "a@example.org", attributes });
  const [path, sets] = [`zones/${zone.id}`, `zones/${zone.id}/recordsets`];
  onTestFinished(() => dns.delete(path));
  expect(zone).toMatchObject({ status: "PENDING", action: "CREATE", type: "PRIMARY", ttl: 3600, description: null });
  expect(Object.entries(zone.attributes)).toContainEqual(["constructor", "kept"]);
  await expect.poll(async () => (await dns.get(path)).status, { timeout: 120_000 }).toBe("ACTIVE");
  expect(await answer("POST", "zones", { name, email: "a@example.org" })).toEqual([409, "duplicate_zone"]);
  expect(await answer("GET", "zones?colour=red")).toEqual([400, "bad_request"]);
  expect((await dns.get(`zones?name=${name.slice(0, 15)}*`)).zones).toMatchObject([{ id: zone.id }]);
  expect(await cloud.http("dns", "demo").find(`zones/${crypto.randomUUID()}`)).toBeUndefined();

  const host = { name: `a.${name}`, type: "A", records: ["192.0.2.1"] };
  const { id, ...made } = await dns.post(sets, host);
  expect(made).toMatchObject({ ...host, zone_id: zone.id, zone_name: name, ttl: null, status: "PENDING" });
  expect(await answer("POST", sets, host)).toEqual([409, "duplicate_recordset"]);
  for (const wrong of [{ name: "a.example.net." }, { type: "CNAME", records: [name] }])
    expect(await answer("POST", sets, { ...host, ...wrong })).toEqual([400, "invalid_recordset_location"]);
  expect((await answer("POST", sets, { ...host, name: `b.${name}`, records: ["text"] }))[0]).toBe(400);

  const first = await dns.get(`${sets}?limit=2`);
  const rest = await dns.get(`${sets}${new URL(first.links.next).search}`);
  expect([...first.recordsets, ...rest.recordsets].map(({ type }) => type).sort()).toEqual(["A", "NS", "SOA"]);
  expect([first.metadata.total_count, rest.links.next]).toEqual([3, undefined]);
  const [soa] = (await dns.get(`${sets}?type=SOA`)).recordsets;
  expect(await answer("DELETE", `${sets}/${soa.id}`)).toEqual([400, "bad_request"]);

  expect(await answer("PUT", `${sets}/${id}`, { records: ["192.0.2.2"] })).toEqual([202, "UPDATE"]);
  expect((await dns.get(`${sets}?data=192.0.2.2`)).recordsets).toMatchObject([{ id }]);
  expect(await answer("DELETE", `${sets}/${id}`)).toEqual([202, "DELETE"]);
  expect(await answer("PATCH", path, { ttl: 600 })).toEqual([202, "UPDATE"]);
  expect(await answer("DELETE", path)).toEqual([202, "DELETE"]);
  await expect.poll(() => answer("GET", path), { timeout: 120_000 }).toEqual([404, "zone_not_found"]);
});

const admin = () => cloud.http("dns", "admin");
const as = (project) => ({ "x-auth-sudo-project-id": project });

/** A zone that an administrator makes for a project. Designate does not ask Keystone whether the project exists. */
async function zoneOf(project, values: object = { email: "a@example.org" }) {
  const zone = await admin().post("zones", { name: `${uniqueName()}.example.org.`, ...values }, as(project));
  const everything = { "x-auth-all-projects": "true", "x-designate-delete-shares": "true" };
  onTestFinished(() => admin().delete(`zones/${zone.id}`, everything));
  return zone;
}

test("quotas count a zone's own SOA and NS as record sets, but not as records", async (context) => {
  // Victoria refuses a record set that fits by this count, and its refusals do not name the quota.
  if (cloud.isOld || (await cloud.lacks(["dns", "admin"]))) context.skip();
  const project = uniqueName();
  const send = (method, path, body?) => admin().request(method, path, body, as(project));
  const limit = (limits) => send("PATCH", `quotas/${project}`, limits);
  const over = (key) => ({ status: 413, body: { type: "over_quota", message: `Quota exceeded for ${key}.` } });
  const another = { name: `${uniqueName()}.example.org.`, email: "a@example.org" };
  onTestFinished(() => admin().delete(`quotas/${project}`));

  expect(await dns.get(`quotas/${await cloud.projectId()}`)).toHaveProperty("zone_records");
  expect(await answer("GET", `quotas/${project}`)).toEqual([403, "forbidden"]);
  expect((await admin().request("GET", `quotas/${project}`)).status).toBe(403);
  expect((await limit({ zones: -2 })).status).toBe(400);
  await limit({ zone_recordsets: 1 });
  expect(await send("POST", "zones", another)).toMatchObject(over("zone_recordsets"));
  const limits = { zones: 1, zone_recordsets: 4, zone_records: 3, recordset_records: 2 };
  expect((await limit(limits)).body).toMatchObject(limits);

  const zone = await zoneOf(project);
  const sets = `zones/${zone.id}/recordsets`;
  const addresses = (count) => Array.from({ length: count }, (_, at) => `192.0.2.${at + 1}`);
  const add = (host, count) =>
    send("POST", sets, { name: `${host}.${zone.name}`, type: "A", records: addresses(count) });
  expect(await send("POST", "zones", another)).toMatchObject(over("zones"));
  expect(await add("a", 3)).toMatchObject(over("recordset_records"));
  const first = `${sets}/${(await add("a", 2)).body.id}`;
  expect(await add("b", 2)).toMatchObject(over("zone_records"));
  expect((await add("b", 1)).status).toBe(202);
  expect(await add("c", 1)).toMatchObject(over("zone_recordsets"));
  expect(await send("PUT", first, { records: addresses(3) })).toMatchObject(over("zone_records"));
  expect((await send("PUT", first, { records: ["192.0.2.8", "192.0.2.9"] })).status).toBe(202);
  expect((await send("DELETE", `quotas/${project}`)).status).toBe(204);
  expect((await add("c", 3)).status).toBe(202);
});

test("records are checked by type, lists are sorted, and a secondary zone needs masters", async (context) => {
  if ((await cloud.lacks(["dns", "admin"])) || cloud.isOld) context.skip();
  const project = await cloud.projectId();
  const { id, name } = await zoneOf(project);
  const sets = `zones/${id}/recordsets`;
  for (const [type, host, good, bad] of [
    ["CNAME", "c", name, "relative"],
    ["MX", "m", `10 ${name}`, name],
    ["SRV", "_sip._tcp", `1 2 5060 ${name}`, `1 2 70000 ${name}`],
    ["TXT", "t", '"two words"', "two words"],
    ["CAA", "a", "0 issue ca.example.org", "0 colour red"],
    ["SSHFP", "s", `1 1 ${"ab".repeat(20)}`, "9 1 ab"],
  ]) {
    const add = async (record) => (await answer("POST", sets, { name: `${host}.${name}`, type, records: [record] }))[0];
    expect([type, await add(bad), await add(good)]).toEqual([type, 400, 202]);
  }
  const { recordsets } = await dns.get(`${sets}?sort_key=name&sort_dir=desc&limit=3`);
  expect(recordsets.map((each) => each.name)).toEqual([`_sip._tcp.${name}`, `t.${name}`, name]);
  expect(await answer("GET", `${sets}?sort_key=colour`)).toEqual([400, "invalid_sort_key"]);
  const child = { name: `sub.${name}`, email: "a@example.org" };
  expect((await admin().request("POST", "zones", child)).body.type).toBe("illegal_child");

  expect(await answer("POST", "zones", { name: `x${name}`, type: "SECONDARY" })).toEqual([400, "invalid_object"]);
  // A real Designate would connect to the master.
  if (!cloud.sandbox) return;
  const secondary = await zoneOf(project, { type: "SECONDARY", masters: ["192.0.2.1:53"] });
  expect(secondary).toMatchObject({ masters: ["192.0.2.1"], email: "hostmaster@example.com" });
});

test("a zone is shared with another project, and then handed over to it", async (context) => {
  if (await cloud.lacks(["dns", "dns:2.1", "admin"])) context.skip();
  const [owner, demo] = [uniqueName(), await cloud.projectId()];
  const zone = await zoneOf(owner);
  const path = `zones/${zone.id}`;
  const send = (method, at, body?) => admin().request(method, at, body, as(owner));
  expect(await answer("GET", path)).toEqual([404, "zone_not_found"]);
  expect((await dns.request("GET", "zones", undefined, as(owner))).status).toBe(403);

  const share = await send("POST", `${path}/shares`, { target_project_id: demo });
  expect(share).toMatchObject({ status: 201, body: { project_id: owner, zone_id: zone.id } });
  expect((await send("POST", `${path}/shares`, { target_project_id: demo })).body.type).toBe("duplicate_shared_zone");
  expect((await dns.get(`zones?name=${zone.name}`)).zones).toMatchObject([{ project_id: owner, shared: true }]);
  expect(await answer("PATCH", path, { ttl: 60 })).toEqual([403, "forbidden"]);
  const host = await dns.post(`${path}/recordsets`, { name: `a.${zone.name}`, type: "A", records: ["192.0.2.1"] });
  expect(host.project_id).toBe(demo);
  expect((await send("DELETE", `${path}/shares/${share.body.id}`)).body.type).toBe("shared_zone_has_recordsets");
  expect((await send("DELETE", path)).body.type).toBe("zone_is_shared");

  const offer = () => send("POST", `${path}/tasks/transfer_requests`, { target_project_id: demo });
  const { id, key } = (await offer()).body;
  const offered = `zones/tasks/transfer_requests/${id}`;
  onTestFinished(() => admin().delete(offered, as(owner)));
  expect((await offer()).body.type).toBe("duplicate_zone_transfer_request");
  expect(await dns.get(offered)).not.toHaveProperty("key");
  const accept = (key) => dns.request("POST", "zones/tasks/transfer_accepts", { key, zone_transfer_request_id: id });
  expect(await accept("wrong")).toMatchObject({ status: 403, body: { type: "invalid_key" } });
  expect(await accept(key)).toMatchObject({ status: 201, body: { status: "COMPLETE", project_id: demo } });
  expect((await accept(key)).body.type).toBe("invalid_zone_transfer_request");
  expect((await dns.get(path)).project_id).toBe(demo);
  expect(await answer("GET", "zones/tasks/transfer_accepts")).toEqual([403, "forbidden"]);
});
