import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { VERSION } from "../../src/engine-cli/package.ts";
import { issueChain } from "../support/certificates.ts";
import { CLI, writeFiles } from "../tools/workspace.ts";
import { commandOf, ENGINES, LATER, machine, network, requires, SOURCE } from "./team.ts";

async function serve(folder) {
  const { server: cert, key, intermediate } = issueChain();
  const server = createServer({ key, cert }, ({ url }, reply) => {
    const path = join(folder, url);
    if (!existsSync(path)) return void reply.writeHead(404).end();
    reply.writeHead(200, { "content-type": path.endsWith(".json") ? "application/json" : "application/zip" });
    reply.end(readFileSync(path));
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, "localhost"), "listening");
  return { url: `https://localhost:${server.address().port}/`, authority: intermediate };
}

test.each(ENGINES)("%s installs from a mirror, moves a lock file over, and keeps its release", async (engine) => {
  const files = {
    "a/main.tf": requires() + network("a"),
    "b/main.tf": requires("~> 3.0.0") + network("b"),
    "c/main.tf": requires("3.1.0") + network("c"),
  };
  const { home, shell, only, upstreamRanIn } = await machine(files);
  await shell("a", "upstream").must(engine, "init");
  const { url, authority } = await serve(join(home, "site"));
  const advice = await shell(".", "nothing").must(CLI, "mirror", "--out", "site", "--also", "3.0", "3.1.0");
  writeFiles(home, { "ca.pem": authority, "site.tfrc": only(`network_mirror { url = "${url}" }`) });
  const from = (folder) => shell(folder, "site", { SSL_CERT_FILE: join(home, "ca.pem"), TF_LOG_PROVIDER: "info" });
  const releaseIn = async (folder) =>
    /Stackwright (\d\S+):.*1 to add/.exec(await from(folder).must(engine, "plan"))?.[1];

  expect(advice).toContain("tofu init -upgrade");
  await from("a").must(engine, "init", "-upgrade");
  for (const folder of ["b", "c"]) await from(folder).must(engine, "init");
  for (const folder of ["a", "b", "c"]) expect(await releaseIn(folder)).toBe(VERSION);

  expect(await from(".").must(commandOf(LATER), "mirror", "--out", "site", "--also", "3.1.0")).toMatch(
    /3\.1\.0 .* not added/,
  );
  await from("a").must("rm", "-r", ".terraform");
  await from("a").must(engine, "init", "-lockfile=readonly");
  expect(await releaseIn("a")).toBe(VERSION);
  await from("b").must(engine, "plan", "-out=plan");
  await from("b").must(engine, "init", "-upgrade");
  expect(await releaseIn("b")).toBe(LATER);
  expect(await from("b").refused(engine, "apply", "plan")).toContain("Inconsistent dependency lock file");
  expect(upstreamRanIn()).toEqual([]);
});

test("a folder that mirrors upstream, and a zip that is no release, are refused", async () => {
  const shelf = `site/registry.terraform.io/${SOURCE}`;
  const { home, shell } = await machine({
    [`${shelf}/index.json`]: '{ "versions": { "3.4.0": {} } }',
    [`${shelf}/3.4.0.json`]: '{ "archives": { "linux_amd64": { "url": "upstream.zip", "hashes": [] } } }',
    "terraform-provider-openstack_1.0.0_linux_amd64.zip": "text",
  });
  const { refused } = shell(".", "nothing");
  expect(await refused(CLI, "mirror", "--out", "site")).toContain("offers another provider");
  expect(existsSync(join(home, "site/registry.opentofu.org"))).toBe(false);
  expect(
    await refused(CLI, "mirror", "--out", "new", "--from", "terraform-provider-openstack_1.0.0_linux_amd64.zip"),
  ).toContain("damaged");
  expect(await refused(CLI, "mirror", "--out", "new", "--also", "../x")).toContain("neither a series");
});
