import { expect, test } from "vitest";
import * as sw from "../../src/index.ts";
import { PUBLIC_KEY } from "../scenarios/compute/public-key.ts";
import { errorsOf, everyKind, freshCloud } from "./support.ts";

const idsOf = (report) => report.objects.map(({ id }) => id);

test("an object that gains, changes or loses an optional name is updated", async () => {
  const { apply, expectSettled } = await freshCloud();
  const declare = (name) => (s) => {
    const subnet_id = s.add(sw.subnet, { name, network_id: s.add(sw.network, { name: "n" }), cidr: "10.0.0.0/24" });
    const router_id = s.add(sw.router, { name: "r", external_network_id: sw.named(sw.network, "public") });
    s.add(sw.routerInterface, { router_id, subnet_id });
    const loadbalancer_id = s.add(sw.loadBalancer, { name: "lb", vip_subnet_id: subnet_id });
    s.add(sw.floatingIp, { pool: "public", port_id: loadbalancer_id.attr("vip_port_id"), description: name });
    s.add(sw.listener, { name, loadbalancer_id, protocol: "TCP", protocol_port: 80 });
  };
  const ids = idsOf(await apply(declare(undefined)));
  for (const name of ["first", "second"]) {
    const report = await apply(declare(name));
    expect(idsOf(report)).toEqual(ids);
    const updated = report.objects.filter(({ action }) => action === "update");
    expect(updated.map(({ kind }) => kind)).toEqual(["subnet", "floating IP", "listener"]);
  }
  expect(idsOf(await expectSettled(declare(undefined)))).toEqual(ids);
});

test("a new floating IP does not take the one that another declaration has on the same port", async () => {
  const { apply } = await freshCloud();
  const declare = (count) => (s) => {
    const network_id = s.add(sw.network, { name: "n" });
    const subnet_id = s.add(sw.subnet, { network_id, cidr: "10.0.0.0/24" });
    const router_id = s.add(sw.router, { name: "r", external_network_id: sw.named(sw.network, "public") });
    s.add(sw.routerInterface, { router_id, subnet_id });
    const addresses = ["10.0.0.8", "10.0.0.9"];
    const fixed_ip = addresses.map((ip_address) => ({ subnet_id, ip_address }));
    const port_id = s.add(sw.port, { name: "p", network_id, fixed_ip });
    for (const address of addresses.slice(0, count))
      s.add(sw.floatingIp, { pool: "public", description: address, port_id, fixed_ip: address });
  };
  await apply(declare(1));
  expect((await apply(declare(2))).objects.slice(-2).map(({ action }) => action)).toEqual(["none", "create"]);
});

test("a stack that gains a name is told how to bring every object along", async () => {
  const { apply, stack, sandbox } = await freshCloud();
  const ids = idsOf(await apply(everyKind));
  const named = stack(everyKind, "demo", { name: "shop" });
  expect((await named.plan()).objects[1].warnings).toEqual([expect.stringContaining("--adopt-from unnamed")]);
  const moved = await named.apply({ adoptFrom: "unnamed" });
  expect([errorsOf(moved), idsOf(moved)]).toEqual([[], ids]);
  expect(await named.plan()).toMatchObject({ ok: true, changed: false });
  expect(await stack(everyKind).planDestroy()).toMatchObject({ ok: true, changed: false });
  // Only a rule's description cannot change.
  expect(JSON.stringify(sandbox.snapshot().rows).match(/unnamed.?/g)).toEqual(["unnamed]"]);
});

test("a key pair of another stack is used but kept, and so is a successor of the stack's own", async () => {
  const { stack, http } = await freshCloud();
  const [a, b] = ["a", "b"].map((name) =>
    stack((s) => s.add(sw.keyPair, { name: "k", public_key: PUBLIC_KEY }), "demo", { name }),
  );
  await a.apply();
  expect((await b.apply({ adopt: true })).objects).toMatchObject([{ action: "none", status: "done", mark: "other" }]);
  expect(await b.destroy()).toMatchObject({ ok: true, changed: false });
  await http("compute").delete("os-keypairs/k");
  await http("compute").post("os-keypairs", { keypair: { name: "k" } });
  expect((await a.destroy()).objects).toMatchObject([{ action: "none", mark: "none" }]);
  expect((await http("network").get("subnetpools")).subnetpools).toEqual([]);
});

test("a child with no place for a mark needs a parent of the stack's own", async () => {
  const { neutron, stack, apply, expectRefused } = await freshCloud();
  await neutron.post("routers", { router: { name: "shared" } });
  const inner = (s) =>
    s.add(sw.subnet, { name: "s", network_id: s.add(sw.network, { name: "n" }), cidr: "10.0.0.0/24" });
  const joined = (subnet) => (s) =>
    s.add(sw.routerInterface, { router_id: sw.named(sw.router, "shared"), subnet_id: subnet(s) });
  await stack(inner, "demo", { name: "other" }).apply();
  await expectRefused(
    joined(() => sw.named(sw.subnet, "s")),
    /only to the stack's own objects/,
  );
  await apply(joined(inner));
  expect((await stack(joined(inner)).destroy()).objects[0]).toMatchObject({ action: "delete", status: "done" });
});

test("more records than one object can hold are kept and removed", async () => {
  const { stack, apply, expectSettled, neutron } = await freshCloud();
  const declare = (s) =>
    Array.from({ length: 51 }, (_, n) => s.add(sw.keyPair, { name: `k${n}`, public_key: PUBLIC_KEY }));
  await apply(declare);
  expect((await expectSettled(declare)).objects.filter(({ mark }) => mark === "own")).toHaveLength(51);
  expect(errorsOf(await stack(declare).destroy())).toEqual([]);
  expect((await neutron.get("subnetpools")).subnetpools).toEqual([]);
});

test("a declaration cannot hold a mark", async () => {
  const { expectRefused } = await freshCloud();
  await expectRefused((s) => s.add(sw.network, { name: "n", tags: ["stackwright-stack:other"] }), /tags must not hold/);
});

test.each([
  [{ provider: { clould: "prod" } }, /no provider setting clould. Did you mean "cloud"/],
  [{ cloud: "prod" }, /no stack option cloud/],
  [{ provider: "prod" }, /provider must be of type object/],
  [{ name: "Shop/1" }, /name must be 1 to 40/],
  [{ name: "" }, /name must be 1 to 40/],
  [{ name: `ci-${"0f".repeat(16)}` }, /name must not end in/],
  [{ name: "unnamed" }, /reserved/],
])("the options %j are an error", (options, message) => {
  expect(() => new sw.Stack(options)).toThrow(message);
});

test("wrong run options are an error", async () => {
  const stack = new sw.Stack({ env: {} });
  await expect(stack.apply({ dryRun: true })).rejects.toThrow("no run option dryRun");
  await expect(stack.apply({ adopt: "no" })).rejects.toThrow("must be of type boolean");
  await expect(stack.destroy({ adopt: true })).rejects.toThrow("cannot adopt");
});
