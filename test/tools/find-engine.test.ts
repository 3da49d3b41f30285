import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { contextFor } from "../../src/engine-cli/choose-engine.ts";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { findEngine } from "../../src/engine-cli/find-engine.ts";
import { OPENTOFU_VERSION } from "../../src/engine-cli/install-opentofu.ts";
import { workspace } from "./workspace.ts";

const PROGRAM = "#!/bin/sh\necho installed\n";

/** A machine with only these files on PATH, and a loopback stand-in for OpenTofu's releases. */
async function machine(files = {}, { corrupt = false, status = 200 } = {}) {
  const archive = execFileSync("tar", ["-czf", "-", "tofu"], { cwd: workspace({ tofu: PROGRAM }) });
  const checksum = createHash("sha256").update(archive).digest("hex");
  const platforms = ["linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"];
  const checksums = platforms.map((name) => `${checksum}  tofu_${OPENTOFU_VERSION}_${name}.tar.gz\n`).join("");
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.writeHead(status).end(request.url.endsWith("SUMS") ? checksums : archive.subarray(corrupt ? 1 : 0));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  vi.stubEnv("no_proxy", "127.0.0.1");
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close();
  });
  const folder = workspace(files);
  const env = { PATH: `${folder}/first:${folder}/second`, XDG_CACHE_HOME: join(folder, "cache") };
  const cached = () => readdirSync(join(folder, "cache/stackwright", `opentofu-${OPENTOFU_VERSION}`));
  return { folder, requests, cached, find: () => findEngine(env, `http://127.0.0.1:${server.address().port}`) };
}

test.each([
  [["first/terraform", "second/tofu"], "second/tofu"],
  [["first/tofu/not-a-program", "second/terraform"], "second/terraform"],
])("among %o it picks %s", async (names, expected) => {
  const { folder, find } = await machine(Object.fromEntries(names.map((name) => [name, PROGRAM])));
  expect(await find()).toBe(join(folder, expected));
});

test.each([
  [[], "tofu"],
  [["registry.terraform.io"], "terraform"],
  [["registry.terraform.io", "registry.opentofu.org"], "tofu"],
])("with both engines, a folder whose lock file names %o gets %s", (hosts, expected) => {
  const lock = hosts.map((host) => `provider "${host}/hashicorp/null" {\n  version = "3.2.0"\n}\n`).join("");
  const folder = workspace({ "bin/tofu": PROGRAM, "bin/terraform": PROGRAM, ".terraform.lock.hcl": lock });
  const env = { PATH: join(folder, "bin") };
  expect(contextFor(folder, undefined, env).engine).toBe(join(folder, "bin", expected));
  expect(contextFor(folder, "other", env).engine).toBe("other");
});

test("with no engine it downloads the release, once", async () => {
  const { find, requests, cached } = await machine();
  const engine = await find();
  expect(execFileSync(engine).toString()).toBe("installed\n");
  expect(await find()).toBe(engine);
  expect(requests).toHaveLength(2);
  expect(cached()).toEqual(["tofu"]);
});

test.each([
  [{ corrupt: true }, "does not match its published SHA-256 checksum"],
  [{ status: 404 }, "answered HTTP 404"],
])("a bad download (%o) installs nothing", async (fault, message) => {
  const { find, cached } = await machine({}, fault);
  await expect(find()).rejects.toThrow(message);
  expect(cached()).toEqual([]);
});

test("conda-forge comes before the release", async () => {
  const conda = `#!/bin/sh\nmkdir -p "$5/bin"; printf '#!/bin/sh\\necho %s' "$8 $9" > "$5/bin/tofu"; chmod +x "$5/bin/tofu"`;
  const { find, requests } = await machine({ "first/conda": conda });
  expect(execFileSync(await find()).toString()).toBe(`conda-forge opentofu=${OPENTOFU_VERSION}\n`);
  expect(requests).toEqual([]);
});

test("a clean environment keeps nothing that leads to the user's cloud", () => {
  const theirs = { OS_CLOUD: "mine", OS_CLIENT_CONFIG_FILE: "mine", TF_CLI_ARGS: "mine", TF_DATA_DIR: "mine" };
  const env = cleanEnvironment({ ...theirs, TF_CLI_CONFIG_FILE: "mine", TF_LOG: "debug", NO_PROXY: "intranet" });
  expect(Object.values(env)).not.toContain("mine");
  expect(env).toMatchObject({ TF_LOG: "debug", CHECKPOINT_DISABLE: "1", no_proxy: "intranet,127.0.0.1,localhost" });
});
