import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { buildPackage } from "../../scripts/build-package.ts";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { CHECKOUT, run, workspace, writeFiles } from "./workspace.ts";

const TSC = join(CHECKOUT, "node_modules/.bin/tsc");

const PROGRAM = `import { Stack, startSandbox } from "stackwright";
import declare from "./stack.js";

const sandbox = await startSandbox();
Object.assign(process.env, sandbox.env());
const stack = new Stack();
declare(stack);
const result = await stack.apply();
console.log(Object.keys(result.services).sort().join());
await sandbox.close();
`;

/** Places the package beside its declared dependencies and no others, without the network. */
function install(project) {
  const target = join(project, "node_modules/stackwright");
  const { dependencies } = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));
  for (const path of ["package.json", "dist/lib"])
    cpSync(join(CHECKOUT, path), join(target, path), { recursive: true });
  for (const name of [...Object.keys(dependencies), "@types/node"]) {
    mkdirSync(dirname(join(project, "node_modules", name)), { recursive: true });
    symlinkSync(join(CHECKOUT, "node_modules", name), join(project, "node_modules", name));
  }
}

beforeAll(buildPackage);

test("the package compiles and runs in a strict project, where mistakes do not compile", async () => {
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", types: ["node"], skipLibCheck: false };
  const project = workspace({
    "package.json": '{ "type": "module" }',
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    "stack.ts": readFileSync(join(CHECKOUT, "examples/cluster/stack.ts"), "utf8"),
    "main.ts": PROGRAM,
  });
  install(project);
  const env = cleanEnvironment();
  expect(await run(TSC, [], project, env)).toEqual({ status: 0, output: "" });
  expect(await run(process.execPath, ["main.js"], project, env)).toEqual({ status: 0, output: "kube-apiserver,ssh\n" });

  writeFiles(project, {
    "wrong.ts": `import { network, port, securityGroup, type Stack } from "stackwright";
      export default (stack: Stack) => {
        stack.add(network, { name: "a", descripton: "b" });
        stack.add(port, { name: "a", network_id: stack.add(securityGroup, { name: "a" }) });
      };`,
  });
  const { output } = await run(TSC, ["--noEmit"], project, env);
  expect(output.match(/^\S+\(\d+/gm)).toEqual(["wrong.ts(3", "wrong.ts(4"]);
  expect(output).toContain("descripton");
});
