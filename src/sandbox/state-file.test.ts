import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { workspace } from "../../test/tools/workspace.ts";
import { Connection } from "../cloud/connection.ts";
import { type Sandbox, type SandboxOptions, startSandbox } from "./index.ts";

async function started(options: SandboxOptions): Promise<Sandbox> {
  const sandbox = await startSandbox(options);
  onTestFinished(() => sandbox.close());
  return sandbox;
}

async function connect(sandbox: Sandbox, region: string): Promise<Connection> {
  const connection = await Connection.open({ region }, { env: sandbox.env() });
  onTestFinished(() => connection.close());
  return connection;
}

test("objects are saved while the sandbox runs, and come back in their region", async () => {
  const stateFile = join(workspace(), "state.json");
  const first = await started({ stateFile, regions: ["North", "South"], seed: { volume_types: [{ name: "fast" }] } });
  const create = {
    service: "volume",
    method: "POST",
    path: ["volumes"],
    body: { volume: { name: "kept", size: 1 } },
  } as const;
  await (await connect(first, "South")).request(create);
  await expect.poll(() => readFileSync(stateFile, "utf8"), { timeout: 20_000 }).toContain('"kept"');
  expect(statSync(stateFile).mode & 0o777).toBe(0o600);
  const { rows } = first.snapshot();
  await first.close();

  const second = await started({ stateFile });
  expect(second.snapshot().rows).toEqual(rows);
  const south = await connect(second, "South");
  await south.request(create);
  const { body } = await south.request({ service: "volume", method: "GET", path: ["volumes", "detail"] });
  expect(body).toMatchObject({ volumes: Array(2).fill({ name: "kept", volume_type: "fast" }) });
});

test("a file serves one sandbox at a time, with one seed", async () => {
  const stateFile = join(workspace(), "state.json");
  const first = await started({ stateFile });
  await expect(startSandbox({ stateFile })).rejects.toThrow(`another sandbox, process ${process.pid}, is using it`);
  await first.close();
  await expect(startSandbox({ stateFile, seed: { images: [] } })).rejects.toThrow("it began with another seed");
});

test("the lock of a process that has ended is taken over", async () => {
  const folder = workspace({ "state.json.lock": String(spawnSync("true").pid) });
  await started({ stateFile: join(folder, "state.json") });
  expect(readFileSync(join(folder, "state.json.lock"), "utf8")).toBe(String(process.pid));
});

const header = { format: "stackwright-sandbox", version: 1, seed: {}, regions: ["a"] };
const stores = Array(2).fill({ tables: { moons: [] }, maps: {} });

test.each([
  ['{"format": "stackwr', "is cut short"],
  ['{"version": 4, "resources": []}', "not a sandbox's state"],
  [JSON.stringify({ ...header, version: 2 }), "format version 2"],
  [JSON.stringify({ ...header, stores: [] }), "it is damaged"],
  [JSON.stringify({ ...header, stores }), 'no collection "moons"'],
])("a file that cannot be loaded is left as it is: %s", async (text, message) => {
  const folder = workspace({ "state.json": text });
  await expect(startSandbox({ stateFile: join(folder, "state.json") })).rejects.toThrow(message);
  expect(readFileSync(join(folder, "state.json"), "utf8")).toBe(text);
  expect(readdirSync(folder)).toEqual(["state.json"]);
});
