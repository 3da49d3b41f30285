import { expect, onTestFinished, test } from "vitest";
import { startProxy } from "../../scripts/rig/proxy.ts";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";

/** The first write of each method to each path takes effect, and loses its reply. */
async function setUp({ skip }, service) {
  const cloud = await testCloud();
  if (process.env.STACKWRIGHT_TEST_CLOUD) skip("needs the local cloud");
  const met = new Set();
  const proxy = await startProxy(cloud.env("admin"), {
    faults(method, path) {
      if (method === "GET" || path.endsWith("/auth/tokens") || met.has(method + path)) return undefined;
      met.add(method + path);
      return "lost, reset";
    },
  });
  onTestFinished(proxy.close);
  const run = await driver({ env: proxy.env });
  const create = async (type, config) => {
    const made = run.resource(type);
    onTestFinished(() => made.destroy());
    await made.apply(config);
    await made.settles(config);
    return made;
  };
  const posts = (path) => proxy.requests.filter((each) => each.method === "POST" && each.path.endsWith(path)).length;
  return { create, posts, http: cloud.http(service, "admin"), name: uniqueName() };
}

test("Designate's objects are found after a lost reply", async (context) => {
  const { create, posts, name: label } = await setUp(context, "dns");
  const keystone = (await testCloud()).http("identity", "admin");
  const { project } = await keystone.post("projects", { project: { name: label } });
  onTestFinished(() => keystone.delete(`projects/${project.id}`));
  const name = `${label}.example.org.`;
  const zone_id = (await create("dns_zone_v2", { name, email: "hostmaster@example.org" })).id;
  await create("dns_recordset_v2", { zone_id, name, type: "A", records: ["192.0.2.1"] });
  await create("dns_zone_share_v2", { zone_id, target_project_id: project.id });
  const { id, key } = (await create("dns_transfer_request_v2", { zone_id })).state;
  await create("dns_transfer_accept_v2", { zone_transfer_request_id: id, key });
  expect(["zones", "recordsets", "shares", "transfer_requests", "transfer_accepts"].map(posts)).toEqual([
    1, 1, 1, 1, 1,
  ]);
});

test("Barbican's objects are found after a lost reply", async (context) => {
  const { create, posts, http, name } = await setUp(context, "key-manager");
  const secret = await create("keymanager_secret_v1", {
    name,
    payload: "value",
    payload_content_type: "text/plain",
    expiration: "2090-01-31T14:00:00+02:00",
    metadata: { key: "value" },
  });
  const holding = (as) => ({ name, type: "generic", secret_refs: [{ name: as, secret_ref: secret.state.secret_ref }] });
  await (await create("keymanager_container_v1", holding("first"))).updates(holding("second"));
  const meta = [{ algorithm: "aes", bit_length: 256, expiration: "2090-01-31T14:00:00+02:00" }];
  const order = await create("keymanager_order_v1", { type: "key", meta });
  await http.delete(`secrets/${order.state.secret_ref.split("/").at(-1)}`);
  expect(await http.get(`secrets/${secret.id}/payload`, { accept: "text/plain" })).toBe("value");
  expect(["v1/secrets", "containers", "orders"].map(posts)).toEqual([1, 1, 1]);
});
