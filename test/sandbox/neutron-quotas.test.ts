import { expect, onTestFinished, test } from "vitest";
import { testCloud } from "../support/cloud.ts";
import { neutronAs } from "./neutron-client.ts";
import { ownProject } from "./own-project.ts";

const cloud = await testCloud();
// OVN adds a port to each network, and older releases check less.
const withQuotas = test.skipIf(cloud.hasOvn || cloud.isOld || (await cloud.lacks(["admin"])));
const OVER = "409 OverQuota";

async function limitedProject() {
  const { project, http } = await ownProject();
  const admin = await neutronAs("admin");
  const path = `quotas/${project}`;
  onTestFinished(async () => {
    await admin.http.delete(path);
    for (const { id } of await admin.list(`security-groups?project_id=${project}`)) {
      await admin.http.delete(`security-groups/${id}`);
    }
  });
  const member = await neutronAs(http("network"));
  const used = async () => {
    const entries = Object.entries<{ used: number }>(await member.show(`${path}/details`));
    return Object.fromEntries(entries.map(([key, { used }]) => [key, used]));
  };
  return { ...member, path, used, limit: (limits, outcome?) => admin.edit(path, limits, outcome) };
}

withQuotas("the default group counts, and only its rules are held against the quota", async () => {
  const { make, answers, edit, show, path, used, limit } = await limitedProject();
  await limit({ security_group: 0, security_group_rule: 3, network: 2 });
  await make("networks", {}, OVER);
  await limit({ security_group_rule: 5 });
  await make("networks", {});
  await answers(OVER, "POST", "networks", { networks: [{}, {}] });
  expect(await used()).toMatchObject({ network: 1, security_group: 1, security_group_rule: 4 });

  await limit({ security_group_rule: 3 }, "400 HTTPBadRequest");
  await limit({ port: -2 }, "400 HTTPBadRequest");
  await limit({ security_group: 2 });
  const refusal = await answers(OVER, "POST", "security-groups", { security_group: {} });
  expect(refusal.NeutronError.message).toBe("Quota exceeded for resources: ['security_group_rule'].");
  await limit({ security_group_rule: 6 });
  const security_group_id = (await make("security-groups", {})).id;
  await make("security-group-rules", { security_group_id, direction: "ingress" }, OVER);

  await edit(path, { network: 9 }, "403 PolicyNotAuthorized");
  await answers("403 AdminRequired", "GET", `quotas/${await cloud.projectId()}/details`);
  expect([(await show(path)).network, (await show(`${path}/default`)).network === 2]).toEqual([2, false]);
});

withQuotas("a router's interface counts as a port but is never refused, and external ports do not count", async () => {
  const { make, list, http, answers, used, limit } = await limitedProject();
  await limit({ port: 0, subnet: 1, router: 1, floatingip: 1, subnetpool: 0, trunk: 0 });
  const [{ id: external }] = await list(`networks?name=${cloud.externalNetwork}`);
  const network_id = (await make("networks", {})).id;
  const subnet_id = (await make("subnets", { network_id, ip_version: 4, cidr: "10.1.0.0/24", enable_dhcp: false })).id;
  const router = await make("routers", { external_gateway_info: { network_id: external } });
  await make("floatingips", { floating_network_id: external });
  await answers("200", "PUT", `routers/${router.id}/add_router_interface`, { subnet_id });
  onTestFinished(() => http.put(`routers/${router.id}/remove_router_interface`, { subnet_id }).then(() => {}));
  expect(await used()).toMatchObject({ port: 1, subnet: 1, router: 1, floatingip: 1 });

  await make("ports", { network_id }, OVER);
  await make("subnets", { network_id, ip_version: 4, cidr: "10.2.0.0/24" }, OVER);
  await make("routers", {}, OVER);
  await make("floatingips", { floating_network_id: external }, OVER);
  await make("subnetpools", { name: "pool", prefixes: ["10.8.0.0/16"] }, OVER);
  await make("trunks", { port_id: network_id }, OVER);
});
