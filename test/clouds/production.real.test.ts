// Where OVN and Ceph differ from the reference back ends.
import { expect, onTestFinished, test } from "vitest";
import { driver } from "../support/driver.ts";
import { setUp } from "../support/real.ts";

async function onOvn(context) {
  const given = await setUp(context, ["load-balancer"]);
  context.skip(!given.cloud.hasOvn, "needs OVN");
  return { ...given, network_id: (await given.create("networking_network_v2", { name: given.name })).id };
}

test("on OVN, a subnet with DHCP and no pool fails and names the cause, and without DHCP it works", async (context) => {
  const { run, create, network_id } = await onOvn(context);
  await create("networking_subnet_v2", {
    network_id,
    cidr: "10.3.0.0/24",
    no_allocation_pool: true,
    enable_dhcp: false,
  });
  const subnet = run.resource("networking_subnet_v2");
  onTestFinished(() => subnet.destroy());
  const { errors } = await subnet.tryApply({ network_id, cidr: "10.4.0.0/24", no_allocation_pool: true });
  expect(errors).toEqual([expect.stringContaining("OVN needs an address from a pool")]);
});

test("Octavia's ovn provider balances TCP, and refuses HTTP once and clearly", async (context) => {
  const { run, create, network_id } = await onOvn(context);
  const subnet_id = (await create("networking_subnet_v2", { network_id, cidr: "10.5.0.0/24" })).id;
  const balancer = await create("lb_loadbalancer_v2", { vip_subnet_id: subnet_id, loadbalancer_provider: "ovn" });
  const listener = { loadbalancer_id: balancer.id, protocol_port: 80 };
  await expect(run.create("lb_listener_v2", { ...listener, protocol: "HTTP" })).rejects.toThrow(
    /501.*does not support/s,
  );
  const listener_id = (await create("lb_listener_v2", { ...listener, protocol: "TCP" })).id;
  const pool_id = (await create("lb_pool_v2", { listener_id, protocol: "TCP", lb_method: "SOURCE_IP_PORT" })).id;
  const member = await create("lb_member_v2", { pool_id, subnet_id, address: "10.5.0.50", protocol_port: 80 });
  expect((await run.import("lb_member_v2", `${pool_id}/${member.id}`)).state.address).toBe("10.5.0.50");
});

test("four containers at once are a project's first requests to the object store", async (context) => {
  const { cloud, create, name } = await setUp(context, ["admin", "object-store"]);
  const project_id = (await create("identity_project_v3", { name })).id;
  const keystone = cloud.http("identity", "admin");
  const user_id = (await keystone.ownToken()).token.user.id;
  const role_id = (await keystone.get("roles?name=admin")).roles[0].id;
  await create("identity_role_assignment_v3", { project_id, user_id, role_id });
  const run = await driver({ user: "admin", env: { OS_PROJECT_NAME: name } });
  const made = await Promise.all([..."abcd"].map((each) => run.create("objectstorage_container_v1", { name: each })));
  expect(made.map(({ id }) => id)).toEqual([..."abcd"]);
  await Promise.all(made.map((each) => each.destroy()));
});
