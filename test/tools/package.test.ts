import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { buildPackage } from "../../scripts/build-package.ts";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { exampleFiles, examples, publicFunctions } from "./library-examples.ts";
import { CHECKOUT, run, workspace, writeFiles } from "./workspace.ts";

const TSC = join(CHECKOUT, "node_modules/.bin/tsc");

const PROGRAM = `import { Reader, Stack, server, startSandbox } from "stackwright";
import declare from "./stack.js";

const sandbox = await startSandbox();
Object.assign(process.env, sandbox.env());
const stack = new Stack();
declare(stack);
const result = await stack.apply();
console.log(Object.keys(result.services).sort().join());
{
  await using reader = new Reader();
  for await (const { id, name } of reader.list(server)) {
    if ((await reader.find(server, name))?.id === id) console.log("found");
    break;
  }
}
await sandbox.close();
`;

/** Unpacks what `npm pack` makes beside its declared dependencies and no others, without the network. */
async function install(project, env) {
  const target = join(project, "node_modules/stackwright");
  // Without its scripts, since npm would build it again.
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));
  const source = workspace({ "package.json": JSON.stringify(manifest) });
  cpSync(join(CHECKOUT, "dist/lib"), join(source, "dist/lib"), { recursive: true });
  const pack = ["pack", "--offline", "--silent", "--no-update-notifier", "--cache", join(source, "cache")];
  expect(await run("npm", pack, source, env)).toMatchObject({ status: 0 });
  mkdirSync(target, { recursive: true });
  const unpack = ["-xzf", `stackwright-${manifest.version}.tgz`, "--strip-components=1", "-C", target];
  expect(await run("tar", unpack, source, env)).toMatchObject({ status: 0 });
  for (const name of [...Object.keys(manifest.dependencies), "@types/node"]) {
    mkdirSync(dirname(join(project, "node_modules", name)), { recursive: true });
    symlinkSync(join(CHECKOUT, "node_modules", name), join(project, "node_modules", name));
  }
}

beforeAll(buildPackage);

test("each public function has an example", () => {
  expect(publicFunctions).toEqual(expect.arrayContaining(["Stack", "apply", "attr", "list", "resultOf"]));
  expect(examples.map(({ name }) => name)).toEqual(expect.arrayContaining(publicFunctions));
});

test("the packed library and its examples compile in a strict project, where mistakes do not compile", async () => {
  const compilerOptions = {
    strict: true,
    exactOptionalPropertyTypes: true,
    noUncheckedIndexedAccess: true,
    module: "nodenext",
    target: "es2022",
    types: ["node"],
    skipLibCheck: false,
  };
  const project = workspace({
    "package.json": '{ "type": "module" }',
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    "stack.ts": readFileSync(join(CHECKOUT, "examples/cluster/stack.ts"), "utf8"),
    "main.ts": PROGRAM,
    ...exampleFiles(),
  });
  const env = cleanEnvironment();
  await install(project, env);
  expect(await run(TSC, [], project, env)).toEqual({ status: 0, output: "" });
  expect(await run(process.execPath, ["main.js"], project, env)).toEqual({
    status: 0,
    output: "kube-apiserver,ssh\nfound\n",
  });

  writeFiles(project, {
    "wrong.ts": `import { network, port, Reader, securityGroup, type Stack, subnet } from "stackwright";
      export default (stack: Stack) => {
        stack.add(network, { name: "a", descripton: "b" });
        stack.add(port, { name: "a", network_id: stack.add(securityGroup, { name: "a" }) });
        stack.add(subnet, { network_id: "a", ipv6_ra_mode: "stateless" });
        new Reader().list(port, { cidr: "a" });
        new Reader().get(port, "a").then((found) => found?.cidr);
      };`,
  });
  const { output } = await run(TSC, ["--noEmit"], project, env);
  expect(output.match(/^\S+\(\d+/gm)).toEqual([3, 4, 5, 6, 7].map((line) => `wrong.ts(${line}`));
  expect(output).toContain("descripton");
});
