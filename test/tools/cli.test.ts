import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { buildPackage } from "../../scripts/build-package.ts";
import { buildProvider } from "../../scripts/build-provider.ts";
import { findEngine } from "../../src/engine-cli/find-engine.ts";
import { CHECKOUT, CLI, run, start, workspace } from "./workspace.ts";

beforeAll(() => Promise.all([buildProvider(), buildPackage()]));

test("the demo builds, settles and destroys, whatever the user's own settings", async () => {
  const folder = workspace({ "broken.rc": "}", "clouds.yaml": "clouds: [" });
  const { status, output } = await run(CLI, ["demo"], folder, {
    ...process.env,
    PATH: `${dirname(await findEngine())}:${process.env.PATH}`,
    TMPDIR: folder,
    NO_COLOR: "",
    OS_CLOUD: "production",
    OS_REGION_NAME: "elsewhere",
    TF_CLI_CONFIG_FILE: join(folder, "broken.rc"),
    TF_VAR_external_network: "theirs",
  });
  expect(output).toMatch(/10 added.*public_address = "\d+\..*No changes.*10 destroyed.*The demo passed/s);
  expect(output).not.toContain("\u001b");
  expect(status).toBe(0);
  expect(readdirSync(folder)).toEqual(["broken.rc", "clouds.yaml"]);
});

test("pasting what the sandbox prints points a shell at it, and at no other cloud", async () => {
  const folder = workspace();
  const output = await start(CLI, ["sandbox"], folder, process.env).printed("clouds:");
  const pasted = output.match(/^(unset|export) .*$/gm).join("\n");
  const shell = await run("sh", ["-c", `${pasted}\nenv`], folder, { ...process.env, OS_CLOUD: "production" });
  expect(shell.output).not.toContain("OS_CLOUD=");
  const url = new URL(shell.output.match(/^OS_AUTH_URL=(.*)$/m)[1]);
  expect((await fetch(url)).status).toBe(200);

  expect(await run(CLI, ["sandbox", "--port", url.port], folder, process.env)).toEqual({
    status: 1,
    output: `stackwright: Port ${url.port} is in use. Choose another with --port.\n`,
  });
});

test.each(["http", "70000", "-1", ""])("the sandbox refuses the port %j", async (port) => {
  const result = await run(CLI, ["sandbox", `--port=${port}`], CHECKOUT, process.env);
  expect(result).toEqual({ status: 1, output: expect.stringContaining("from 0 to 65535") });
});

test("the library starts a sandbox", async () => {
  const script = `import { startSandbox } from "stackwright";
    const sandbox = await startSandbox({ port: 0 });
    console.log((await fetch(sandbox.authUrl)).status + "");
    await sandbox.close();`;
  const result = await run(process.execPath, ["--input-type=module", "-e", script], CHECKOUT, process.env);
  expect(result).toEqual({ status: 0, output: "200\n" });
});

test("the package depends on exactly what its command and library import", () => {
  const lib = join(CHECKOUT, "dist/lib");
  const imported = readdirSync(lib, { recursive: true })
    .filter((file) => file.endsWith(".js"))
    .flatMap((file) => [
      ...readFileSync(join(lib, file), "utf8").matchAll(/(?:from |import\()"((?:@[\w-]+\/)?\w[\w.-]*)["/]/g),
    ])
    .map((match) => match[1]);
  const { dependencies } = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));
  expect(new Set(imported)).toEqual(new Set(Object.keys(dependencies)));
});
