import { expect, onTestFinished, test } from "vitest";
import { startSandbox } from "../../src/sandbox/index.ts";
import { Http, logIn } from "../support/http.ts";
import { NO_SUCH_ID, neutronAs } from "./neutron-client.ts";

async function seeded() {
  const external_networks = [
    { name: "Ext-Net", cidr: "198.51.100.0/24", id: NO_SUCH_ID },
    { name: "Ext-6", cidr: "2001:db8::/64" },
  ];
  const networks = [{ name: "lan", cidr: "10.1.0.0/24", subnet: "inside" }];
  const quotas = { network: { network: 1, security_group_rule: 0 } };
  const sandbox = await startSandbox({ seed: { external_networks, networks, quotas } });
  onTestFinished(() => sandbox.close());
  return neutronAs(new Http(() => logIn(sandbox.env()), "network"));
}

test("seeded networks have the same ids in every run, and count towards the seeded quota", async () => {
  const [one, other] = [await seeded(), await seeded()];
  const subnets = async ({ list }) =>
    (await list("subnets?sort_key=name&sort_dir=asc")).map((it) => [it.name, it.cidr, it.network_id, it.id]);
  const id = expect.stringMatching(/^[0-9a-f-]{36}$/);
  expect(await subnets(one)).toEqual([
    ["Ext-6-subnet", "2001:db8::/64", id, id],
    ["Ext-Net-subnet", "198.51.100.0/24", NO_SUCH_ID, id],
    ["inside", "10.1.0.0/24", id, id],
  ]);
  expect(await subnets(other)).toEqual(await subnets(one));
  await one.make("networks", {}, "409 OverQuota");
});
