import { expect, test } from "vitest";
import { named, network, port, securityGroup, subnet } from "../../src/index.ts";
import { entry, errorsOf, freshCloud, refusal } from "./support.ts";

const PORT = 'port "p"';
const MARK = "stackwright-stack:unnamed";

/** A stack whose port has the arguments that `args` makes of two subnets and two groups. */
const withPort =
  (args, options = {}) =>
  (stack) => {
    const net = stack.add(network, { name: "net" });
    const [a, b] = [1, 2].map((n) => stack.add(subnet, { name: `s${n}`, network_id: net, cidr: `10.0.${n}.0/24` }));
    const [g, h] = ["g", "h"].map((name) => stack.add(securityGroup, { name }));
    stack.add(port, { name: "p", network_id: net, ...args({ a, b, g, h, stack }) }, options);
  };
const on = (...subnets) => subnets.map((subnet_id) => ({ subnet_id }));
const portsOf = async (neutron) => (await neutron.get("ports?name=p")).ports;

test("groups, subnets and pairs are added, swapped, removed and emptied, each in one run", async () => {
  const { stack, apply, expectSettled, neutron } = await freshCloud();
  const pairs = [{ ip_address: "10.0.0.0/8" }];
  const steps = [
    [({ a, g }) => ({ fixed_ip: on(a), security_group_ids: [g], allowed_address_pairs: pairs }), ["s1", "g"], 1],
    [({ a, b, g, h }) => ({ fixed_ip: on(a, b), security_group_ids: [g, h] }), ["s1", "s2", "g", "h"], 1],
    [({ b, g }) => ({ fixed_ip: on(b), security_group_ids: [g] }), ["s2", "g"], 1],
    [({ a, h }) => ({ fixed_ip: on(a), security_group_ids: [h] }), ["s1", "h"], 1],
    [() => ({ allowed_address_pairs: [] }), ["s1", "h"], 0],
    [() => ({ fixed_ip: [], security_group_ids: [] }), [], 0],
  ];
  for (const [args, names, pairCount] of steps) {
    expect(entry(await stack(withPort(args)).plan(), PORT).changes).not.toEqual([]);
    const { objects } = await apply(withPort(args));
    const [row] = await portsOf(neutron);
    const used = [...row.fixed_ips.map((ip) => ip.subnet_id), ...row.security_groups];
    expect(objects.filter(({ id }) => used.includes(id)).map(({ attributes }) => attributes.name)).toEqual(names);
    expect([used.length, row.allowed_address_pairs.length]).toEqual([names.length, pairCount]);
    await expectSettled(withPort(args));
  }
});

test("a new port with an empty list of groups does not get the default one", async () => {
  const { apply, neutron } = await freshCloud();
  await apply(withPort(() => ({ security_group_ids: [] })));
  expect((await portsOf(neutron))[0].security_groups).toEqual([]);
});

test("a change that the cloud accepts and ignores is an error", async () => {
  const { sandbox, stack, apply } = await freshCloud();
  await apply(withPort(() => ({})));
  sandbox.inject({
    method: "PUT",
    path: /ports/,
    rewrite({ port }) {
      port.description = "";
      sandbox.patch("ports", port.id, { description: "" });
    },
  });
  expect(errorsOf(await stack(withPort(() => ({ description: "new" }))).apply())).toEqual([
    expect.stringMatching(/description is unset, not "new".*configuration\.$/),
  ]);
});

test("a group by name must be found, and only once", async () => {
  const { sandbox, stack, apply, expectRefused, neutron } = await freshCloud();
  const declare = withPort(({ g }) => ({ security_group_ids: [g, named(securityGroup, "extra")] }));
  const add = async () =>
    (await neutron.post("security-groups", { security_group: { name: "extra" } })).security_group.id;
  await expectRefused(declare, /No security group is named "extra"/);
  const first = await add();
  const lift = sandbox.inject({ method: "GET", path: /security-groups$/, respond: refusal(400) });
  expect((await stack(withPort(() => ({ security_group_ids: [named(securityGroup, "extra")] }))).apply()).ok).toBe(
    false,
  );
  expect(await portsOf(neutron)).toEqual([]);
  lift();
  sandbox.inject({ method: "GET", path: /security-groups$/, respond: refusal(500), times: 1 });
  expect(entry(await apply(declare), PORT).attributes.all_security_group_ids).toContain(first);
  const second = await add();
  await expectRefused(declare, new RegExp(`${first}.*${second}|${second}.*${first}`));
});

test("a namesake on another network, or of a service, is neither changed nor deleted", async () => {
  const { sandbox, apply, expectRefused } = await freshCloud();
  const elsewhere = (s) => s.add(port, { name: "p", network_id: s.add(network, { name: "other" }) });
  const { id } = entry(await apply(elsewhere), PORT);
  for (const operation of ["apply", "destroy"])
    await expectRefused(
      withPort(() => ({})),
      new RegExp(`${id}.*network_id`),
      operation,
    );
  sandbox.patch("ports", id, { device_owner: "Octavia" });
  await expectRefused(elsewhere, new RegExp(`${id}.*Octavia`));
});

test("another project's namesake is not adopted, even by an administrator", async () => {
  const { apply } = await freshCloud();
  const declare = withPort(() => ({}));
  await apply(declare);
  expect(new Set((await apply(declare, "admin")).objects.map(({ action }) => action))).toEqual(new Set(["create"]));
});

test("a port that was made but not tagged is finished by the next run", async () => {
  const { sandbox, stack, apply, neutron } = await freshCloud();
  const declare = withPort(() => ({ tags: ["group=nodes=a", "plain"] }));
  sandbox.inject({ path: /ports.*tags/, respond: refusal(400), times: 1 });
  const { id, status } = entry(await stack(declare).apply(), PORT);
  expect(status).toBe("failed");
  expect(entry(await apply(declare), PORT)).toMatchObject({ id, action: "update", tagMap: { group: "nodes=a" } });
  expect(await portsOf(neutron)).toHaveLength(1);
});

test("a dropped tag stays unless the tags are exact", async () => {
  const { apply, expectSettled, neutron } = await freshCloud();
  const tagged = (tags, options = {}) => withPort(() => ({ tags }), options);
  await apply(tagged(["a"]));
  await apply(tagged(["b"]));
  await expectSettled(tagged([]));
  expect((await portsOf(neutron))[0].tags.sort()).toEqual(["a", "b", MARK]);
  await apply(tagged(["b"], { exactTags: true }));
  expect((await portsOf(neutron))[0].tags).toEqual(["b", MARK]);
});

test("order, and the port's own MAC in a pair, mean nothing", async () => {
  const { apply, expectSettled } = await freshCloud();
  const pairs = [{ ip_address: "10.8.0.1" }, { ip_address: "10.7.0.0/16" }];
  const made = await apply(withPort(({ a, b }) => ({ fixed_ip: on(a, b), allowed_address_pairs: pairs })));
  const { mac_address } = entry(made, PORT).attributes;
  const spelt = pairs.map((pair) => ({ ...pair, mac_address })).reverse();
  await expectSettled(withPort(({ a, b }) => ({ fixed_ip: on(b, a), allowed_address_pairs: spelt })));
});

test("a failing subnet holds back only the ports that need it", async () => {
  const { sandbox, stack } = await freshCloud();
  sandbox.inject({ when: ({ body }) => body?.subnet?.name === "s2", respond: refusal(400) });
  const statusOn = async (args) => entry(await stack(withPort(args)).apply(), PORT).status;
  expect(await statusOn(({ b }) => ({ fixed_ip: on(b) }))).toBe("skipped");
  expect(await statusOn(({ a }) => ({ fixed_ip: on(a) }))).toBe("done");
});
