import { expect, onTestFinished, test } from "vitest";
import { behindProxy, firstWrites, setUp } from "../support/real.ts";

async function losingReplies(context, service) {
  const { cloud, name } = await setUp(context, ["admin", service]);
  const lossy = await behindProxy(context, cloud.env("admin"), firstWrites());
  return { ...lossy, cloud, name, http: cloud.http(service, "admin") };
}

test("Designate's objects are found after a lost reply", async (context) => {
  const { cloud, run, create, posts, name: label } = await losingReplies(context, "dns");
  const keystone = cloud.http("identity", "admin");
  const { project } = await keystone.post("projects", { project: { name: label } });
  onTestFinished(() => keystone.delete(`projects/${project.id}`));
  const name = `${label}.example.org.`;
  const zone_id = (await create("dns_zone_v2", { name, email: "hostmaster@example.org" })).id;
  await create("dns_recordset_v2", { zone_id, name, type: "A", records: ["192.0.2.1"] });
  if (await cloud.has("dns:2.1")) {
    const shared = { zone_id, target_project_id: project.id };
    const share_id = (await create("dns_zone_share_v2", shared)).id;
    expect((await run.data("dns_zone_share_v2", { ...shared, share_id, all_projects: "true" })).id).toBe(share_id);
    expect(posts("shares")).toBe(1);
  }
  const { id, key } = (await create("dns_transfer_request_v2", { zone_id })).state;
  await create("dns_transfer_accept_v2", { zone_transfer_request_id: id, key });
  expect(["zones", "recordsets", "transfer_requests", "transfer_accepts"].map(posts)).toEqual([1, 1, 1, 1]);
});

test.for([
  ["lost, reset", 1],
  ["reset", 2],
] as const)("a member accepts another project's zone despite a fault: %s", async ([fault, requests], context) => {
  const { cloud, run, create, name } = await setUp(context, ["admin", "dns"]);
  const zone = { name: `${name}.example.org.`, email: "hostmaster@example.org" };
  const zone_id = (await create("dns_zone_v2", zone)).id;
  const target_project_id = await cloud.projectId();
  const offered = { zone_id, target_project_id };
  const offer = await create("dns_transfer_request_v2", offered);
  const member = await behindProxy(context, cloud.env(), firstWrites(fault));
  onTestFinished(async () => void (await cloud.http("dns").request("DELETE", `zones/${zone_id}`)));
  const config = { zone_transfer_request_id: offer.id, key: offer.state.key };
  const accept = await member.create("dns_transfer_accept_v2", config);
  expect(member.posts("transfer_accepts")).toBe(requests);
  expect((await cloud.http("dns").get(`zones/${zone_id}`)).project_id).toBe(target_project_id);
  // Only the offering project can end the two.
  await accept.in(member.run).destroy();
  await offer.settles(offered);
  await expect(run.import("dns_zone_v2", zone_id)).rejects.toThrow("no such object");
  await offer.destroy();
  await accept.refresh();
  expect(accept.state).toBeUndefined();
});

test("an offer that another project took is not mistaken for a lost accept", async (context) => {
  const { cloud, create, name } = await setUp(context, ["admin", "dns"]);
  const zone_id = (await create("dns_zone_v2", { name: `${name}.example.org.`, email: "hostmaster@example.org" })).id;
  const { id, key } = (await create("dns_transfer_request_v2", { zone_id })).state;
  const config = { zone_transfer_request_id: id, key };
  await create("dns_transfer_accept_v2", config);
  const member = await behindProxy(context, cloud.env(), firstWrites());
  await expect(member.create("dns_transfer_accept_v2", config)).rejects.toThrow("has been used");
});

test("after a lost reply Barbican's secret is named, and its other objects are found", async (context) => {
  const { create, posts, http, name } = await losingReplies(context, "key-manager");
  // A secret has no place for a token, so nothing proves that it is ours.
  const { message } = await create("keymanager_secret_v1", { name }).catch((error) => error);
  const [, lookAlike] = /tofu import \S+ (\S+)/.exec(message);
  expect((await http.get(`secrets/${lookAlike}`)).name).toBe(name);
  await http.delete(`secrets/${lookAlike}`);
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
  expect(["v1/secrets", "containers", "orders"].map(posts)).toEqual([2, 1, 1]);
});
