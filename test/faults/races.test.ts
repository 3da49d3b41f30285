// Other writers, and refusals that will clear.
import { expect, test } from "vitest";
import {
  ASSOCIATION,
  FLOATING_IP,
  GROUP,
  INTERFACE,
  lan,
  NETWORK,
  neutron,
  newGroup,
  newPort,
  PORT,
  PORT_GROUPS,
  publicId,
  ROUTE,
  ROUTER,
  refusal,
  route,
  routedLan,
  SUBNET,
  SUBNET_ROUTE,
  show,
} from "../services/network/networking.ts";
import { driver } from "../support/driver.ts";

/** Runs all of `rival` between our read and our first write. */
const overtake = (d, rival) => d.inject({ method: /PUT|POST/, service: "network", times: 1, before: rival });

test("two processes add groups to one port, and both stay", async () => {
  const [d, other] = [await driver(), await driver()];
  const port_id = await newPort(d, await lan(d));
  const [ours, theirs] = [await newGroup(d), await newGroup(other)];
  overtake(d, () => other.create(PORT_GROUPS, { port_id, security_group_ids: [theirs] }));
  await d.create(PORT_GROUPS, { port_id, security_group_ids: [ours] });
  expect((await show("ports", port_id)).security_groups).toEqual(expect.arrayContaining([ours, theirs]));
});

test.each([
  [ROUTE, "router", "routes", true],
  [ROUTE, "router", "routes", false],
  [SUBNET_ROUTE, "subnet", "host_routes", true],
])("%s: two processes add routes to one %s (%s; extensions: %s), and both stay", async (type, owner, key, extended) => {
  const [d, other] = [await driver(), await driver()];
  if (!extended) d.inject({ path: /extensions$/, rewrite: () => ({ extensions: [] }) });
  const id = (await routedLan(d))[`${owner}_id`];
  overtake(d, () => other.create(type, { [`${owner}_id`]: id, ...route(2) }));
  await d.create(type, { [`${owner}_id`]: id, ...route(1) });
  expect((await show(`${owner}s`, id))[key]).toHaveLength(2);
});

test("ten routes that one process adds at once all stay", async () => {
  const d = await driver();
  const { subnet_id } = await lan(d);
  await Promise.all([...Array(10).keys()].map((n) => d.create(SUBNET_ROUTE, { subnet_id, ...route(n) })));
  expect((await show("subnets", subnet_id)).host_routes).toHaveLength(10);
  expect(d.writes().filter(({ status }) => status === 412)).toEqual([]);
});

test("tags that are added after the plan or during the apply stay", async () => {
  const d = await driver();
  const network = await d.create(NETWORK, { tags: ["old"] });
  const config = { tags: ["a", "b"] };
  const saved = await network.plan(config);
  await neutron.put(`networks/${network.id}/tags/early`);
  overtake(d, () => neutron.put(`networks/${network.id}/tags/late`));
  await network.apply(config, saved);
  expect(network.state.all_tags.sort()).toEqual(["a", "b", "early", "late"]);
});

test.each([FLOATING_IP, ASSOCIATION])("%s waits for a router interface of the same apply", async (type) => {
  const d = await driver();
  const { network_id, subnet_id } = await lan(d);
  const port_id = await newPort(d, { network_id });
  const router_id = (await d.create(ROUTER, { external_network_id: publicId })).id;
  const floating_ip = (await d.create(FLOATING_IP, { pool: "public" })).state.address;
  d.inject({
    method: /PUT|POST/,
    path: /floatingips/,
    times: 1,
    after: () => d.create(INTERFACE, { router_id, subnet_id }),
  });
  const { id } = await d.create(type, { port_id, ...(type === FLOATING_IP ? { pool: "public" } : { floating_ip }) });
  expect((await show("floatingips", id)).port_id).toBe(port_id);
});

test("a floating IP that no router can reach fails with the reason", async () => {
  const d = await driver();
  const config = { pool: "public", port_id: await newPort(d, await lan(d)), timeouts: { create: "50ms" } };
  await expect(d.create(FLOATING_IP, config)).rejects.toThrow(/not reachable from subnet/);
});

test.each([true, false])(
  "destroying an association leaves an address that has moved (refresh: %s)",
  async (refresh) => {
    const d = await driver();
    const ground = await routedLan(d);
    const [first, second] = [await newPort(d, ground), await newPort(d, ground)];
    const floating_ip = (await d.create(FLOATING_IP, { pool: "public" })).state.address;
    const old = await d.create(ASSOCIATION, { floating_ip, port_id: first });
    const { id } = await d.create(ASSOCIATION, { floating_ip, port_id: second });
    expect((await old.tryDestroy({ refresh })).errors).toEqual([]);
    expect((await show("floatingips", id)).port_id).toBe(second);
  },
);

test.each([false, true])(
  "destroying an association leaves the groups that the port had (skip_destroy: %s)",
  async (skip_destroy) => {
    const d = await driver();
    const [had, added] = [await newGroup(d), await newGroup(d)];
    const port_id = (await d.create(PORT, { network_id: (await lan(d)).network_id, security_group_ids: [had] })).id;
    await (await d.create(PORT_GROUPS, { port_id, security_group_ids: [had, added], skip_destroy })).destroy();
    expect((await show("ports", port_id)).security_groups.sort()).toEqual(skip_destroy ? [had, added].sort() : [had]);
  },
);

test.each([NETWORK, SUBNET, GROUP, ROUTER])("%s is deleted once its last port has gone", async (type) => {
  const d = await driver();
  const { network_id, subnet_id } = await lan(d);
  const ids = {
    [NETWORK]: network_id,
    [SUBNET]: subnet_id,
    [GROUP]: await newGroup(d),
    [ROUTER]: (await d.create(ROUTER, {})).id,
  };
  const user = await (type === ROUTER
    ? d.create(INTERFACE, { router_id: ids[ROUTER], subnet_id })
    : d.create(PORT, { network_id, security_group_ids: [ids[GROUP]] }));
  const it = await d.import(type, ids[type]);
  d.inject({ method: "DELETE", times: 1, after: () => user.destroy() });
  await it.destroy();
  expect(d.writes().filter(({ method, path }) => method === "DELETE" && path.endsWith(ids[type]))).toMatchObject([
    { status: 409 },
    { status: 204 },
  ]);
});

test("force_destroy removes the routes through an interface", async () => {
  const d = await driver();
  const router_id = (await d.create(ROUTER, {})).id;
  const it = await d.create(INTERFACE, { router_id, subnet_id: (await lan(d)).subnet_id, force_destroy: true });
  await d.create(ROUTE, { router_id, ...route(1) });
  await it.destroy();
  expect((await show("routers", router_id)).routes).toEqual([]);
});

test("an object that is ready in the create reply is not polled", async () => {
  const d = await driver();
  const network_id = (await d.create(NETWORK, {})).id;
  d.mark();
  await d.create(PORT, { network_id });
  expect(d.requests().filter(({ service }) => service === "network")).toMatchObject([{ method: "POST" }]);
});

test("an object that is ready at the first poll is polled once", async () => {
  const d = await driver();
  const network_id = (await d.create(NETWORK, {})).id;
  d.mark();
  d.inject({ method: "POST", path: /ports$/, rewrite: ({ port }) => ({ port: { ...port, status: "BUILD" } }) });
  await d.create(PORT, { network_id });
  expect(d.requests().filter(({ service }) => service === "network")).toMatchObject([
    { method: "POST" },
    { method: "GET" },
  ]);
});

test.each([
  { respond: { status: 429 } },
  { respond: refusal(503, "Busy") },
  { respond: { status: 502 } },
  { reset: true },
])("a read that meets %j once is repeated", async (fault) => {
  const d = await driver();
  const network = await d.create(NETWORK, {});
  d.inject({ service: "network", times: 1, ...fault });
  await network.settles({});
});
