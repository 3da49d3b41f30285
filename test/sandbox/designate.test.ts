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
  const zone = await dns.post("zones", { name, email: "a@example.org" });
  const [path, sets] = [`zones/${zone.id}`, `zones/${zone.id}/recordsets`];
  onTestFinished(() => dns.delete(path));
  expect(zone).toMatchObject({ status: "PENDING", action: "CREATE", type: "PRIMARY", ttl: 3600, description: null });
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
