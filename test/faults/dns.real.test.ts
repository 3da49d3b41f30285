import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";

async function setUp({ skip }) {
  const cloud = await testCloud();
  const lacking = await cloud.lacks(["dns"]);
  if (lacking) skip(`needs ${lacking}`);
  const run = await driver();
  const create = async (type, config) => {
    const made = run.resource(type);
    onTestFinished(() => made.destroy());
    await made.apply(config);
    await made.settles(config);
    return made;
  };
  return { cloud, run, create, name: `${uniqueName()}.example.org.` };
}

test("a member needs no admin role to name its own project", async (context) => {
  const { run, create, name } = await setUp(context);
  const zone = await create("dns_zone_v2", { name, email: "hostmaster@example.org" });
  const { project_id } = zone.state;
  const config = { project_id, zone_id: zone.id, name: `WWW.${name}`, type: "AAAA", records: ["2001:db8::1"] };
  const records = await create("dns_recordset_v2", config);
  await (await run.import("dns_recordset_v2", records.id)).settles(config);
  expect((await run.data("dns_zone_v2", { name, project_id })).id).toBe(zone.id);
  await expect(run.import("dns_recordset_v2", zone.id)).rejects.toThrow("<zone id>/<record set id>");
});

test("a secondary zone settles without an email", async (context) => {
  const { cloud, create, name } = await setUp(context);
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
});
