// What a policy or an access rule hides is not gone.
import { describe, expect, test } from "vitest";
import { net, SERVER, vm } from "../services/compute/nics.ts";
import { operator, publicId, ROUTER, refusal, show } from "../services/network/networking.ts";
import { uniqueName } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";

const UNAUTHORIZED = { status: 401, body: { error: { code: 401, message: "Authentication is required." } } };
const ports = { service: "network", method: "GET", path: /ports$/ };

async function secured() {
  const d = await driver();
  const { state: group } = await d.create("networking_secgroup_v2", { name: uniqueName() });
  const config = vm([{ uuid: (await net(d, 1)).uuid }], { security_groups: [group.name] });
  return { d, config, server: await d.create(SERVER, config) };
}

describe("a server settles", () => {
  test.each([
    ["an empty list", { rewrite: () => ({ ports: [] }) }],
    ["a 403", { respond: refusal(403, "PolicyNotAuthorized") }],
    ["an access rule's 401", { respond: UNAUTHORIZED }],
  ])("with a warning where its ports are hidden by %s", async (_, fault) => {
    const { d, config, server } = await secured();
    const { network } = server.state;
    d.inject({ ...ports, ...fault });
    const { action, warnings } = await server.plan(config);
    expect([action, server.state.network]).toEqual(["none", network]);
    expect(warnings.join()).toContain("does not show this login the ports");
  });

  test("where Nova cannot see its groups either", async () => {
    const { d, config, server } = await secured();
    d.inject({ ...ports, rewrite: () => ({ ports: [] }) });
    d.inject({
      path: /servers\/[^/]+$/,
      rewrite: ({ server }) => void Reflect.deleteProperty(server, "security_groups"),
    });
    await server.settles(config);
  });

  test.each([refusal(404, "HTTPNotFound"), UNAUTHORIZED])(
    "where its group and network answer $status",
    async (respond) => {
      const { d, config, server } = await secured();
      d.inject({ service: "network", method: "GET", path: /security-groups|networks/, respond });
      await server.settles(config);
      await server.in(await driver()).settles(config);
    },
  );
});

test("a 401 from a service mentions access rules", async () => {
  const d = await driver();
  d.inject({ service: "network", respond: UNAUTHORIZED });
  await expect(d.create("networking_network_v2", {})).rejects.toThrow("its access rules leave out");
});

test("a router keeps SNAT through a change of its gateway, where the operator's default is off", async () => {
  const d = await driver({ user: "admin" });
  const config = { external_network_id: publicId, enable_snat: true };
  const router = await d.create(ROUTER, config);
  const { id } = (await operator.post("qos/policies", { policy: { name: uniqueName() } })).policy;
  await router.updates({ ...config, external_qos_policy_id: id });
  expect(d.writes().at(-1).body.router.external_gateway_info).toMatchObject({ enable_snat: true, qos_policy_id: id });
  expect((await show("routers", router.id)).external_gateway_info.enable_snat).toBe(true);
});
