// Resource identity and `terraform query`, through Terraform.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { setUp } from "../support/real.ts";
import { engineHasActions, Workspace } from "../support/workspace.ts";

const PROVIDER = 'provider "openstack" {}\n';

async function start(context) {
  if (!(await engineHasActions())) context.skip("needs Terraform 1.14, since OpenTofu has no queries");
  const given = await setUp(context, []);
  const workspace = new Workspace(given.cloud.env());
  workspace.write("provider.tf", PROVIDER);
  return { ...given, workspace };
}

const list = (type, filter) => `list "openstack_networking_${type}_v2" "found" {
  provider = openstack
  config {
    ${filter}
  }
}\n`;

test("a query finds objects, and the configuration that it writes plans only their imports", async (context) => {
  const { create, name, workspace } = await start(context);
  const network_id = (await create("networking_network_v2", { name, port_security_enabled: false })).id;
  const subnet_id = (await create("networking_subnet_v2", { name, network_id, cidr: "10.71.0.0/24" })).id;
  const port = await create("networking_port_v2", { name, network_id, fixed_ip: [{ subnet_id }], tags: ["a"] });
  const security_group_id = (await create("networking_secgroup_v2", { name })).id;
  const lists = [
    list("network", `name = "${name}"`),
    list("subnet", `network_id = "${network_id}"`),
    list("port", `network_id = "${network_id}"`),
    list("secgroup_rule", `security_group_id = "${security_group_id}"`),
  ];
  workspace.write("main.tfquery.hcl", lists.join(""));
  const { stdout, stderr } = await workspace.engine("query", "-no-color", "-generate-config-out=generated.tf");
  expect(stderr).toBe("");
  expect(stdout).toMatch(new RegExp(`port_v2.found +id=${port.id},region=\\S+ +${name}`));
  expect(readFileSync(join(workspace.folder, "generated.tf"), "utf8")).toMatch(/port_security_enabled += false/);
  const { errors, changes } = await workspace.plan();
  expect([errors, Object.values(changes)]).toEqual([[], Array(5).fill("import")]);
});

test("an identity imports its object, and outlasts an update, a failure and a state without it", async (context) => {
  const { create, name, workspace } = await start(context);
  const { id, identity } = await create("networking_network_v2", { name });
  const address = "openstack_networking_network_v2.subject";
  const network = (more) =>
    workspace.write(
      "main.tf",
      `resource "openstack_networking_network_v2" "subject" {\n name = "${name}"\n ${more}\n}`,
    );
  const held = () => workspace.instances().map((instance) => instance.identity);
  network("");
  workspace.write("import.tf", `import {\n to = ${address}\n identity = { id = "${id}" }\n}`);
  expect([(await workspace.apply()).changes, held()]).toEqual([{ [address]: "import" }, [identity]]);
  workspace.write("import.tf", "");
  network("mtu = 900000");
  expect([await workspace.apply(), held()]).toMatchObject([{ ok: false, wrote: true }, [identity]]);
  network("mtu = 1300");
  expect([(await workspace.apply()).changes, held()]).toEqual([{ [address]: "update" }, [identity]]);

  const path = join(workspace.folder, "terraform.tfstate");
  const withoutIdentity = (key, value) => (key.startsWith("identity") ? undefined : value);
  writeFileSync(path, JSON.stringify(JSON.parse(readFileSync(path, "utf8"), withoutIdentity)));
  expect(await workspace.engine("plan", "-detailed-exitcode")).toMatchObject({ ok: true, stderr: "" });
  expect([(await workspace.apply()).changes, held()]).toEqual([{}, [identity]]);

  onTestFinished(async () => void (await workspace.destroy()));
  expect((await workspace.engine("apply", "-auto-approve", `-replace=${address}`)).stderr).toBe("");
  const [replaced] = workspace.instances();
  expect(replaced.attributes.id).not.toBe(id);
  expect(replaced.identity).toEqual({ ...identity, id: replaced.attributes.id });
});
