import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { createsFirst } from "../../lifecycle/same-run.ts";
import { setUp } from "../../support/real.ts";

const email = "hostmaster@example.org";

async function setUpDns(context) {
  const { name, ...rest } = await setUp(context, ["dns"]);
  return { ...rest, name: `${name}.example.org.` };
}

test("a member needs no admin role to name its own project", async (context) => {
  const { run, create, name } = await setUpDns(context);
  const zone = await create("dns_zone_v2", { name, email });
  const { project_id } = zone.state;
  const config = { project_id, zone_id: zone.id, name: `WWW.${name}`, type: "AAAA", records: ["2001:db8::1"] };
  const records = await create("dns_recordset_v2", config);
  await (await run.import("dns_recordset_v2", records.id)).settles(config);
  expect((await run.data("dns_zone_v2", { name, project_id })).id).toBe(zone.id);
  await expect(run.import("dns_recordset_v2", zone.id)).rejects.toThrow("<zone id>/<record set id>");
});

test("a secondary zone settles without an email", async (context) => {
  const { cloud, run, create, name } = await setUpDns(context);
  // Designate contacts the master, so only our own cloud is given one, and it is this test's socket.
  if (process.env.STACKWRIGHT_TEST_CLOUD) context.skip("needs the local cloud");
  const master = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  onTestFinished(() => void master.close());
  await once(master, "listening");
  const masters = [`127.0.0.1:${(master.address() as AddressInfo).port}`];
  const config = { name, type: "SECONDARY", masters, disable_status_check: true };
  const zone = await create("dns_zone_v2", config);
  await zone.updates({ ...config, description: "a copy" });
  expect(await cloud.http("dns").get(`zones/${zone.id}`)).toMatchObject({ masters, description: "a copy" });
  expect((await run.data("dns_zone_v2", { type: "SECONDARY", masters })).id).toBe(zone.id);
});

test("an imported zone keeps the attributes that the configuration leaves out", async (context) => {
  const { run, create, name } = await setUpDns(context);
  const zone = await create("dns_zone_v2", { name, email, attributes: { tier: "gold", added: "elsewhere" } });
  const imported = await run.import("dns_zone_v2", zone.id);
  const config = { name, email, attributes: { tier: "gold" } };
  await imported.settles({ name, email });
  await run.records(imported, config, "attributes");
  await imported.updates({ ...config, description: "changed" });
  expect((await imported.plan({ ...config, attributes: { tier: "tin" } })).action).toBe("replace");
});

test("every filter of a zone tells it from others", async (context) => {
  const { cloud, run, create, name } = await setUpDns(context);
  const config = { name, email, description: name, ttl: 321, attributes: { tier: "gold" } };
  const { id } = await create("dns_zone_v2", config);
  // Designate may still write to a new zone, which changes its version.
  await vi.waitFor(async () => {
    const row = await cloud.http("dns").get(`zones/${id}`);
    const { pool_id, version, serial } = row;
    const times = { created_at: `${row.created_at}Z`, updated_at: `${row.updated_at}Z` };
    const filters = { ...config, ...times, pool_id, version, serial, status: "ACTIVE", type: "PRIMARY" };
    expect((await run.data("dns_zone_v2", filters)).id).toBe(id);
  }, 60_000);
  const past = "2020-01-01T00:00:00Z";
  const sent = { email: "a@example.org", description: "other", ttl: 1, status: "ERROR", type: "SECONDARY" };
  const checked = { pool_id: id, version: 999, serial: 1, attributes: { tier: "tin" }, masters: ["192.0.2.1"] };
  const wrong = { ...sent, ...checked, created_at: past, updated_at: past, transferred_at: past };
  for (const [key, value] of Object.entries(wrong)) {
    await expect(run.data("dns_zone_v2", { name, [key]: value }), key).rejects.toThrow(/no zone/i);
  }
});

test("a record set and an offer take value_specs, and need not be waited for", async (context) => {
  const { cloud, run, create, name } = await setUpDns(context);
  const zone_id = (await create("dns_zone_v2", { name, email })).id;
  const hasty = { zone_id, disable_status_check: true };
  const records = { ...hasty, name, type: "A", records: ["192.0.2.1"], value_specs: { ttl: "77" } };
  expect((await create("dns_recordset_v2", records)).state.ttl).toBe(77);
  const offer = run.resource("dns_transfer_request_v2");
  await expect(offer.plan({ zone_id, key: "MINE" })).rejects.toThrow("cannot be chosen");
  const target_project_id = await cloud.projectId();
  await offer.apply({ ...hasty, value_specs: { target_project_id } });
  expect(offer.state.target_project_id).toBe(target_project_id);
  const accept = { zone_transfer_request_id: offer.id, disable_status_check: true };
  await create("dns_transfer_accept_v2", { ...accept, key: "overridden", value_specs: { key: offer.state.key } });
  expect((await cloud.http("dns").get(`zones/tasks/transfer_requests/${offer.id}`)).status).toBe("COMPLETE");
});

test("a text without quotes and an address in brackets work, and a name without its dot is refused", async (context) => {
  const { cloud, run, create, name } = await setUpDns(context);
  const base = { zone_id: (await create("dns_zone_v2", { name, email })).id, name };
  const stored = async ({ id }) => (await cloud.http("dns").get(`zones/${id.replace("/", "/recordsets/")}`)).records;
  const text = await create("dns_recordset_v2", { ...base, type: "TXT", records: ["v=spf1 mx -all"] });
  expect(await stored(text)).toEqual(['"v=spf1 mx -all"']);
  await text.settles({ ...base, type: "TXT", records: ['"v=spf1 mx -all"'] });
  // Victoria takes no text of over 255 characters.
  if (!cloud.isOld) {
    await text.updates({ ...base, type: "TXT", records: ["k".repeat(300)] });
    expect(await stored(text)).toEqual([`"${"k".repeat(253)}" "${"k".repeat(47)}"`]);
  }
  const address = await create("dns_recordset_v2", { ...base, type: "AAAA", records: ["[2001:db8::1]"] });
  expect(await stored(address)).toEqual(["2001:db8::1"]);
  for (const [type, config] of [
    ["dns_zone_v2", { name: "example.org", email }],
    ["dns_recordset_v2", { ...base, name: "www", type: "A", records: ["192.0.2.1"] }],
    ["dns_recordset_v2", { ...base, type: "MX", records: ["10 mail.example.org"] }],
  ] as const) {
    expect((await run.resource(type).tryPlan(config)).errors.join()).toMatch(/ends? with a dot/);
  }
});

test("a new zone is active, and a name can pass from an A record to a CNAME in one run", async (context) => {
  const { cloud, run, create, name } = await setUpDns(context);
  const zone = await create("dns_zone_v2", { name, email });
  expect(await cloud.http("dns").get(`zones/${zone.id}`)).toMatchObject({ status: "ACTIVE", description: null });
  const www = { zone_id: zone.id, name: `www.${name}` };
  const [address, alias] = [
    { type: "A", records: ["192.0.2.1"] },
    { type: "CNAME", records: [name] },
  ];
  await createsFirst(run, "dns_recordset_v2", { ...www, ...address }, { ...www, ...alias });
});

test("a zone's share is refused in the plan only by a Designate that has none", async (context) => {
  const { cloud, run } = await setUpDns(context);
  const config = { zone_id: crypto.randomUUID(), target_project_id: await cloud.projectId() };
  const { errors } = await run.resource("dns_zone_share_v2").tryPlan(config);
  expect(errors).toEqual(
    (await cloud.has("dns:2.1")) ? [] : [expect.stringContaining("needs version 2.1 of Designate")],
  );
});
