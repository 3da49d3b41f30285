// Builds the first step of every scenario at once, then adopts and audits the projects that hold them.
import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { expect, inject, onTestFinished, test } from "vitest";
import { adopt } from "../../src/adopt/index.ts";
import { audit } from "../../src/audit/index.ts";
import { type TestCloud, testCloud, type User } from "../support/cloud.ts";
import { scenarios, useRig } from "../support/scenario.ts";
import { createContext } from "../support/scenario-context.ts";
import { Workspace } from "../support/workspace.ts";

useRig();
const files = import.meta.glob(["../scenarios/**/*.test.ts", "!**/adopt.test.ts"]);
for (const load of Object.values(files)) await load();

const limit = pLimit(6);
const built: { user: string; workspace: Workspace; cleanUps: (() => Promise<unknown>)[] }[] = [];
const stateOf = ({ folder }: Workspace) => join(folder, "terraform.tfstate");
let cloud: TestCloud;

async function build(title, { needs = [], given, steps }) {
  const step = steps.find(({ hcl, refused, error }) => hcl && !refused && !error);
  if (!step || needs.includes("service") || (await cloud.lacks(needs))) return [];
  const user = needs.includes("admin") ? "admin" : "demo";
  const [workspace, cleanUps] = [new Workspace(cloud.env(user)), []];
  built.push({ user, workspace, cleanUps });
  const base = createContext(cloud, user, workspace, (cleanUp) => cleanUps.unshift(cleanUp));
  const context = { ...base, ...(await given?.(base)) };
  workspace.write("main.tf", typeof step.hcl === "function" ? step.hcl(context) : step.hcl);
  await step.outside?.(context);
  return (await workspace.apply()).errors.map((error) => `${title}: ${error}`);
}

async function remove({ workspace, cleanUps }) {
  await workspace.destroy();
  for (const cleanUp of cleanUps) await cleanUp();
}

// One test, as a scenario's files and web servers last only as long as the test that made them.
test("the projects that hold every scenario show no drift, are adopted, and are then clean", async () => {
  cloud = await testCloud();
  onTestFinished(async () => void (await Promise.all(built.map((each) => limit(remove, each)))), 1_200_000);
  const errors = await Promise.all([...scenarios].map(([title, scenario]) => limit(build, title, scenario)));
  expect.soft(errors.flat()).toEqual([]);
  await showsNoDrift("demo");
  await showsNoDrift("admin");
  await isAdopted("demo", {});
  await isAdopted("admin", { admin: true });
});

async function showsNoDrift(user: User) {
  const states = built.filter((each) => each.user === user).map(({ workspace }) => stateOf(workspace));
  const { findings, gaps } = await audit(states, { env: cloud.env(user) });
  expect
    .soft({ gaps, missing: findings.missing, drifted: findings.drifted })
    .toEqual({ gaps: [], missing: [], drifted: [] });
}

async function isAdopted(user: User, options) {
  const [env, out] = [cloud.env(user), mkdtempSync(join(inject("runFolder"), "estate-"))];
  const { failed, gaps, variables, adopted, skipped } = await adopt(out, options, { env });
  console.log(
    `${user}: adopted ${adopted.length} objects of ${new Set(adopted).size} types, and skipped ${skipped.length}.`,
  );
  expect
    .soft([...failed, ...gaps, ...skipped.filter(({ reason }) => reason.startsWith("no configuration"))])
    .toEqual([]);

  const workspace = new Workspace({
    ...env,
    ...Object.fromEntries(variables.map((name) => [`TF_VAR_${name}`, "unknown"])),
  });
  for (const name of readdirSync(out)) workspace.write(name, readFileSync(join(out, name), "utf8"));
  expect.soft(await workspace.engine("fmt", "-check", "-diff")).toMatchObject({ ok: true, stdout: "" });
  const { errors, changes } = await workspace.plan();
  expect.soft(errors).toEqual([]);
  const others = Object.entries(changes).filter(([, action]) => action !== "import");
  expect
    .soft(others, others.length > 0 ? (await workspace.showPlan()).replace(/^(?! *[-+~#]).*\n/gm, "") : "")
    .toEqual([]);
  if (errors.length > 0 || others.length > 0) return;
  expect((await workspace.apply()).errors).toEqual([]);

  const { findings, gaps: unread } = await audit([stateOf(workspace)], { env, ...options });
  // No import can take a host's attachment.
  const unmanaged = findings.unmanaged.filter(({ type }) => type !== "openstack_blockstorage_volume_attach_v3");
  expect.soft({ ...findings, unmanaged, unread }).toEqual({
    unmanaged: [],
    managedTwice: [],
    missing: [],
    drifted: [],
    unread: [],
  });
  if (user === "demo") await findsPlantedCases(workspace);
}

async function findsPlantedCases(adopted: Workspace) {
  const [neutron, other] = [cloud.http("network"), new Workspace(cloud.env())];
  other.write("main.tf", 'resource "openstack_networking_network_v2" "each" { count = 2 }');
  await other.apply();
  const [gone, renamed] = other.instances().map(({ attributes }) => attributes.id);
  const [twice] = adopted
    .instances()
    .filter(({ type, managed }) => managed && type === "openstack_networking_router_v2");
  const copy = JSON.parse(readFileSync(stateOf(adopted), "utf8"));
  copy.resources = copy.resources.filter(({ instances }) => instances[0].attributes.id === twice.attributes.id);
  other.write("copy.tfstate", JSON.stringify(copy));
  const stray = (await neutron.post("networks", { network: { name: "stray" } })).network.id;
  await neutron.delete(`networks/${gone}`);
  await neutron.put(`networks/${renamed}`, { network: { name: "renamed" } });
  const { findings } = await audit([stateOf(adopted), stateOf(other), join(other.folder, "copy.tfstate")], {
    env: cloud.env(),
  });
  await Promise.all([other.destroy(), neutron.delete(`networks/${stray}`)]);
  const ids = (rows) => rows.filter(({ type }) => !type.endsWith("volume_attach_v3")).map(({ id }) => id);
  expect(Object.values(findings).map(ids)).toEqual([[stray], [twice.attributes.id], [gone], [renamed]]);
}
