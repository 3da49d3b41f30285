import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import * as sw from "../../src/index.ts";
import { actionsOf, nodes } from "./nodes.ts";
import { entry, errorsOf, freshCloud, ok, refusal } from "./support.ts";

const [OLD, NEW] = [{ user_data: "pin=1234" }, { user_data: "pin=4321" }];

async function running(count, machine = OLD) {
  const cloud = await freshCloud();
  await ok(cloud.named(nodes(count, machine)).apply());
  const servers = async () => (await cloud.http("compute").get("servers/detail")).servers;
  const steps = [];
  const note = (step) => (server) => void steps.push(`${step} ${server.attributes.name}`);
  const roll = { roll: true, drain: note("drain"), checkHealth: note("check") };
  return { ...cloud, servers, steps, roll, ids: async () => (await servers()).map(({ id }) => id).sort() };
}

test("each fixed input makes a server outdated, and without a roll only the rest changes", async () => {
  const { named, watch, http, servers, ids } = await running(1);
  await http("compute").post("os-keypairs", { keypair: { name: "key" } });
  const before = await ids();
  const changes = [NEW, { user_data: "" }, { key_pair: "key" }, { config_drive: true }, { image_name: "next" }];
  for (const change of changes) {
    const stack = named(nodes(1, { ...OLD, rebuild_on_image_change: true, ...change }));
    const { report, writes } = await watch(() => ok(stack.apply()));
    expect([writes, report.changed]).toEqual([[], true]);
    expect(entry(report, 'server "node-1"')).toMatchObject({ status: "held", outdated: Object.keys(change) });
    expect(JSON.stringify(report)).not.toMatch(/pin=|stackwright-inputs/);
  }
  const updated = await ok(named(nodes(1, { ...NEW, metadata: { a: "b" } })).apply());
  expect(entry(updated, 'server "node-1"')).toMatchObject({
    action: "update",
    status: "done",
    outdated: ["user_data"],
  });
  expect([await ids(), (await servers())[0].metadata.a]).toEqual([before, "b"]);
  const encoded = { user_data: Buffer.from(OLD.user_data).toString("base64") };
  expect(await named(nodes(1, encoded)).plan()).toMatchObject({ ok: true, changed: false });
});

test("a fingerprint differs between stacks, and a server without one is not called outdated", async () => {
  const { named, servers, http } = await running(1);
  const [{ id, metadata }] = await servers();
  await ok(named(nodes(1, OLD), "other").apply());
  const digests = (await servers()).map((each) => /user_data=(\w+)/.exec(each.metadata["stackwright-inputs"])[1]);
  expect(new Set(digests).size).toBe(2);
  for (const hash of ["sha1", "sha256"])
    expect(metadata["stackwright-inputs"]).not.toContain(
      createHash(hash).update(OLD.user_data).digest("hex").slice(0, 8),
    );
  await http("compute").delete(`servers/${id}/metadata/stackwright-inputs`);
  const plan = await ok(named(nodes(1, NEW)).plan({ roll: true }));
  expect([plan.changed, entry(plan, 'server "node-1"').unchecked]).toEqual([false, ["user_data"]]);
});

test("no more servers are down than the limit allows", async () => {
  const { named, steps, roll } = await running(3);
  await ok(named(nodes(3, NEW)).apply({ ...roll, maxUnavailable: 2 }));
  expect(steps.map((step) => step.split(" ")[0])).toEqual(["drain", "drain", "check", "check", "drain", "check"]);
  expect(steps.at(-1)).toBe("check node-3");
  expect(await named(nodes(3, NEW)).plan()).toMatchObject({ ok: true, changed: false });
});

test("nothing is deleted for a successor that cannot be made, a failed drain, or at the cost of data", async () => {
  const { named, ids, roll, steps } = await running(2);
  const before = await ids();
  expect(errorsOf(await named(nodes(2, { image_name: "ciros" })).apply(roll))[0]).toMatch(/ciros/);
  const drain = () => Promise.reject(new Error("A pod will not leave."));
  const errors = errorsOf(await named(nodes(2, NEW)).apply({ ...roll, drain }));
  expect(errors).toContain('server "node-1": drain failed: A pod will not leave.');
  expect(errors).toContain('server "node-2": The roll stopped at server "node-1".');
  expect([await ids(), steps]).toEqual([before, []]);

  const disk = { source_type: "blank", destination_type: "volume", volume_size: 1, boot_index: -1 };
  const block_device = [{ ...disk, delete_on_termination: true }];
  await ok(named(nodes(1, { ...OLD, block_device }), "db").apply());
  const refused = await named(nodes(1, { ...NEW, block_device }), "db").apply(roll);
  expect(errorsOf(refused)[0]).toMatch(/would take the volume .* along/);
});

test("an unhealthy successor stops the roll, and the next checks it before it goes on", async () => {
  const { named, steps, roll } = await running(2);
  const stack = named(nodes(2, NEW));
  expect(errorsOf(await stack.apply({ ...roll, checkHealth: () => false }))[0]).toMatch(/node-1.*checkHealth/);
  expect(actionsOf(await stack.plan())).toEqual([1, 2].map((n) => `replace held server "node-${n}"`));
  await ok(stack.apply(roll));
  expect(steps).toEqual(["drain node-1", "check node-1", "drain node-2", "check node-2"]);
  expect(await stack.plan()).toMatchObject({ ok: true, changed: false });
});

test("a successor that was refused, or that failed, is made by the next roll", async () => {
  const { named, sandbox, steps, roll, servers } = await running(2);
  const stack = named(nodes(2, NEW));
  sandbox.inject({ method: "POST", path: /servers$/, respond: refusal(403), times: 1 });
  expect((await stack.apply(roll)).ok).toBe(false);
  expect(await servers()).toMatchObject([{ name: "node-2" }]);
  sandbox.patch("servers", entry(await ok(stack.apply()), 'server "node-1"').id, { status: "ERROR" });
  await ok(stack.apply(roll));
  expect(steps).toEqual(["drain node-1", "drain node-1", "check node-1", "drain node-2", "check node-2"]);
});

test("a roll gives a server a key pair that the same run makes, and the old one goes last", async () => {
  const { named } = await freshCloud();
  const keyed = (name) => (s) => nodes(1, { key_pair: s.add(sw.keyPair, { name }).attr("name") })(s);
  await ok(named(keyed("a")).apply());
  expect(actionsOf(await ok(named(keyed("b")).plan()))).toContain('delete held key pair "a"');
  const steps = [];
  const onEvent = ({ type, object }) => type === "finished" && steps.push(`${object.action} ${object.kind}`);
  await ok(named(keyed("b")).apply({ roll: true, onEvent }));
  expect(steps).toEqual(["create key pair", "create volume attachment", "replace server", "delete key pair"]);
});
