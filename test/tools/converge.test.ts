import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { buildPackage } from "../../scripts/build-package.ts";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { converge, writesSince } from "./converge-command.ts";
import { CLI, start, workspace } from "./workspace.ts";

const stackFile = (body) => `import { keyPair, network, server, subnet, type Stack } from "stackwright";
export default async (stack: Stack): Promise<void> => {
  ${body}
};`;
const oneNetwork = (name) => stackFile(`stack.add(network, { name: "${name}", description: "ours" });`);

beforeAll(buildPackage);

test("a stack file loads as people save it, with this command's library, and nothing is written beside it", async () => {
  const folder = workspace({
    "package.json": '{ "type": "commonjs" }',
    "node_modules/stackwright/index.js": 'throw new Error("another copy");',
    "parts/a.ts": 'export { network } from "stackwright"; export enum Size { Mtu = 1300 }',
    "parts/b.ts": 'export const name: string = await Promise.resolve(import.meta.url.split("/").at(-1));',
    "stack.ts": `\uFEFFimport { network, Size } from "./parts/a.ts";\r\nimport { name } from "./parts/b.js";\r
      export default async (stack) => { await null; console.log("chatter"); stack.add(network, { name, mtu: Size.Mtu }); };\r\n`,
  });
  const before = readdirSync(folder, { recursive: true });
  const { status, stdout, stderr } = await converge("/", [join(folder, "stack.ts"), "--check", "--json"]);
  expect(status, stderr).toBe(2);
  expect(JSON.parse(stdout).objects).toMatchObject([{ label: 'network "b.ts"', action: "create" }]);
  expect(stderr).toContain("chatter");
  expect(readdirSync(folder, { recursive: true })).toEqual(before);
});

test.each([
  ["a syntax error", "\n\nconst = 1;", /^stack.ts:3: syntax error: Unexpected token/],
  ["a syntax error in an import", 'import "./broken.ts";', /^broken.ts:2: syntax error/],
  ["a missing import", '\nimport "./absent.ts";', /^stack.ts:2: Cannot find module '.\/absent.ts'$/],
  ["no default export", "export const a = 1;", /^stack.ts: its default export must be a function/],
  [
    "a misspelt kind",
    'import { prot } from "stackwright";\nexport default (s) => s.add(prot, {});',
    /^stack.ts:2: .* a kind/,
  ],
  [
    "an unset name",
    "export const name = undefined; export default () => {};",
    /^stack.ts: the name .* must be a string/,
  ],
  ["a throw", stackFile('await null;\nthrow new Error("no zone");'), /^stack.ts:4: no zone$/],
])("%s is reported with its place", async (_, text, message) => {
  const folder = workspace({ "stack.ts": text, "broken.ts": "\nlet a: = 1;" });
  const { status, stdout, stderr } = await converge(folder, ["stack.ts", "--json"]);
  const { ok, error } = JSON.parse(stdout);
  expect(error).toMatch(message);
  expect({ status, ok, stderr }).toEqual({ status: 1, ok: false, stderr: `stackwright: ${error}\n` });
});

test("only --yes writes without a terminal, and the cloud's text cannot steer one", async () => {
  const { sandbox } = await testCloud();
  const folder = workspace({ "stack.ts": oneNetwork(uniqueName()) });
  const position = sandbox.requests.length;
  expect(await converge(folder, ["stack.ts"])).toMatchObject({ status: 1, stderr: expect.stringContaining("--yes") });
  expect(await converge(folder, ["stack.ts", "--check", "--yes"])).toMatchObject({ status: 1 });
  expect(writesSince(sandbox, position)).toEqual([]);

  const [{ id }] = JSON.parse((await converge(folder, ["stack.ts", "--yes", "--json"])).stdout).objects;
  expect((await converge(folder, ["stack.ts", "--check"])).status).toBe(0);
  sandbox.patch("networks", id, { description: "a\u001b[2J\u009b\u202e\n" });
  const { status, stdout } = await converge(folder, ["stack.ts", "--check"]);
  expect(status).toBe(2);
  expect(stdout).toContain('description = "a\\u001b[2J\\u009b\\u202e\\n" -> "ours"');
  expect(stdout).not.toContain("\u001b");
});

test("an unmarked object is reported, kept, and changed only after --adopt", async () => {
  const neutron = (await testCloud()).http("network");
  const name = uniqueName();
  const { id } = (await neutron.post("networks", { network: { name, description: "ours" } })).network;
  const folder = workspace({ "stack.ts": `export const name = "shop";\n${oneNetwork(name)}` });
  const run = (...args) => converge(folder, ["stack.ts", ...args]);
  const saying = (status, text) => ({ status, stdout: expect.stringContaining(text) });
  expect(await run("--check")).toMatchObject(saying(0, `which --adopt adds:\n  network "${name}" (${id})`));
  expect(await run("--destroy", "--yes")).toMatchObject(saying(0, "Kept, since they lack"));
  await neutron.put(`networks/${id}`, { network: { description: "theirs" } });
  expect(await run("--yes")).toMatchObject({ status: 1, stderr: expect.stringContaining("run with --adopt") });
  expect(await run("--adopt", "--yes")).toMatchObject(saying(0, 'stack       = null -> "shop"'));
  const { network } = await neutron.get(`networks/${id}`);
  expect(network).toMatchObject({ description: "ours", tags: ["stackwright-stack:shop"] });
});

test("--check counts what is undeclared or outdated, which waits for --delete-data and --roll", async () => {
  const name = uniqueName();
  const folder = workspace({
    "stack.ts": `import { server, volume } from "stackwright";
      export const name = "${name}";
      export const checkHealth = ({ label }) => console.log("healthy:", label);
      export default (stack) => {
        stack.add(server, { name, image_name: "cirros", flavor_name: "m1.tiny", network_mode: "none", user_data: process.env.DAY });
        if (process.env.DAY === "one") stack.add(volume, { name, size: 1 });
      };`,
  });
  const run = (DAY, ...args) => converge(folder, ["stack.ts", ...args], { DAY });
  expect((await run("one", "--yes")).status).toBe(0);
  expect(await run("two", "--check")).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/--roll.*--delete-data.*1 outdated, 1 undeclared but kept/s),
  });
  expect(await run("two", "--yes", "--roll", "--delete-data")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/healthy: server.*1 replaced, 1 deleted/s),
  });
});

test("--cloud and --region choose where to look", async () => {
  const { sandbox } = await testCloud();
  const folder = workspace({ "stack.ts": oneNetwork("a"), "clouds.yaml": sandbox.cloudsYaml() });
  const env = { OS_CLOUD: "absent", OS_CLIENT_CONFIG_FILE: join(folder, "clouds.yaml") };
  const args = ["stack.ts", "--check", "--cloud", "sandbox"];
  expect((await converge(folder, args, env)).status).toBe(2);
  const elsewhere = await converge(folder, [...args, "--region", "Mars"], env);
  expect(elsewhere).toMatchObject({ status: 1, stderr: expect.stringContaining("Mars") });
});

test("passwords and user data are never printed", async () => {
  const folder = workspace({
    "stack.ts": stackFile(`const net = stack.add(network, { name: "quiet" });
      const sub = stack.add(subnet, { name: "quiet", network_id: net, cidr: "10.1.0.0/24" });
      stack.add(server, { name: "quiet", image_name: "cirros", flavor_name: "m1.tiny", network: [{ uuid: net }],
        user_data: "hush-data", admin_pass: "hush-pass" }, { dependsOn: [sub] });`),
  });
  const { status, stdout, stderr } = await converge(folder, ["stack.ts", "--yes", "--json"]);
  expect(status, stderr).toBe(0);
  expect(stderr).toMatch(/user_data += \(sensitive\)/);
  expect(stdout + stderr).not.toContain("hush");
});

test("a key pair whose private key would be lost is refused", async () => {
  const folder = workspace({ "stack.ts": stackFile('stack.add(keyPair, { name: "lost" });') });
  const result = await converge(folder, ["stack.ts", "--yes"]);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("needs a public_key") });
  expect((await (await testCloud()).http("compute").get("os-keypairs")).keypairs).toEqual([]);
});

test("an application credential whose secret is empty is refused", async () => {
  const declaration = 'stack.add(applicationCredential, { name: "lost", secret: "" });';
  const file = `import { applicationCredential } from "stackwright";\nexport default (stack) => { ${declaration} };`;
  const result = await converge(workspace({ "stack.ts": file }), ["stack.ts", "--yes"]);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("needs a secret") });
});

/** Starts the command with an input that claims to be a terminal, and waits for its question. */
async function asked(name) {
  const folder = workspace({ "stack.ts": oneNetwork(name), "terminal.cjs": "process.stdin.isTTY = true;" });
  const env = { ...cleanEnvironment(), ...(await testCloud()).env() };
  const command = start(process.execPath, ["-r", "./terminal.cjs", CLI, "converge", "stack.ts"], folder, env);
  await command.printed('Type "yes"');
  return command;
}

test.each([
  ["yes\n", 0, 1],
  ["no\n", 1, 0],
  ["", 1, 0],
])("the answer %j exits %i after %i creates", async (answer, status, creates) => {
  const { sandbox } = await testCloud();
  const position = sandbox.requests.length;
  const { child, finished } = await asked(uniqueName());
  child.stdin.end(answer);
  expect(await finished).toMatchObject({ status });
  const writes = writesSince(sandbox, position);
  expect(creates ? writes.filter((write) => /^POST .*networks$/.test(write)) : writes).toHaveLength(creates);
});

test("a yes covers only what the preview showed", async () => {
  const cloud = await testCloud();
  const name = uniqueName();
  const { child, finished } = await asked(name);
  const { network } = await cloud.http("network").post("networks", { network: { name, description: "other" } });
  await cloud.http("network").put(`networks/${network.id}/tags`, { tags: ["stackwright-stack:unnamed"] });
  const position = cloud.sandbox.requests.length;
  child.stdin.end("yes\n");
  expect(await finished).toEqual({ status: 1, output: expect.stringContaining("changed after the preview") });
  expect(writesSince(cloud.sandbox, position).filter((write) => !write.includes("subnetpools"))).toEqual([]);
});

/** A run that has been sent Ctrl-C while the cloud holds back its answer to a create. */
async function interrupted() {
  const { sandbox } = await testCloud();
  const { child, finished, printed } = await asked(uniqueName());
  const release = sandbox.inject({ service: "network", method: "POST", path: /networks$/, stall: true });
  onTestFinished(release);
  child.stdin.end("yes\n");
  await printed(": creating");
  child.kill("SIGINT");
  await printed("Stopping");
  return { child, finished, release };
}

test("Ctrl-C stops a run that waits for the cloud", async () => {
  const { finished, release } = await interrupted();
  release();
  expect(await finished).toEqual({ status: 130, output: expect.stringContaining("interrupted") });
});

test("a second Ctrl-C quits at once", async () => {
  const { child, finished } = await interrupted();
  const again = setInterval(() => child.kill("SIGINT"), 100);
  await finished.finally(() => clearInterval(again));
  expect(child.signalCode).toBe("SIGINT");
});
