// A team's machines: builds of several releases, a stand-in for upstream, and a sandbox as their cloud.
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished } from "vitest";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { firstOnPath } from "../../src/engine-cli/find-engine.ts";
import { VERSION } from "../../src/engine-cli/package.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { CHECKOUT, run, workspace, writeFiles } from "../tools/workspace.ts";

export const SOURCE = "terraform-provider-openstack/openstack";
export const ENGINES = ["tofu", "terraform"].filter((name) => firstOnPath([name], process.env));
/** As long as the real one, so that it can take its place in the built provider. */
export const LATER = VERSION.replace(/^\d/, "9");

const PROGRAM = "dist/provider/terraform-provider-openstack";
const PLATFORM = `${process.platform}_${process.arch.replace("x64", "amd64")}`;
const built = () => readFileSync(join(CHECKOUT, PROGRAM), "latin1");

export const requires = (version = "~> 3.4") =>
  `terraform {\n required_providers {\n openstack = { source = "${SOURCE}", version = "${version}" }\n}\n}\n`;
export const network = (name, more = "") => `resource "openstack_networking_network_v2" "${name}" {\n${more}\n}\n`;

/** The command of this checkout's build, as another release. */
export function commandOf(release) {
  const folder = workspace();
  cpSync(join(CHECKOUT, "dist"), join(folder, "dist"), { recursive: true });
  symlinkSync(join(CHECKOUT, "node_modules"), join(folder, "node_modules"));
  const manifest = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));
  writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, version: release }));
  writeFileSync(join(folder, PROGRAM), built().replaceAll(VERSION, release), "latin1");
  return join(folder, "dist/lib/cli/main.js");
}

/** It notes each folder that it runs in. */
function writeUpstream(home) {
  const script = `#!/bin/sh\npwd >>"${home}/upstream-ran"\nexec "${inject("standIn")}"\n`;
  for (const host of ["registry.opentofu.org", "registry.terraform.io"])
    writeFiles(home, { [`registry/${host}/${SOURCE}/3.4.0/${PLATFORM}/terraform-provider-openstack`]: script });
}

export async function machine(files) {
  const sandbox = await startSandbox({ transitionMs: 0 });
  onTestFinished(() => sandbox.close());
  const home = workspace({ ...files, "upstream-ran": "" });
  writeUpstream(home);
  const only = (...methods) => `provider_installation {\n${methods.join("\n")}\n}\n`;
  const mirror = (path) => `filesystem_mirror { path = "${path}" }`;
  writeFiles(home, {
    "upstream.tfrc": only(mirror(`${home}/registry`)),
    "installed.tfrc": only(mirror("terraform.d/plugins")),
    "nothing.tfrc": only(mirror(`${home}/absent`)),
  });
  const env = { ...cleanEnvironment(), ...sandbox.env(), HOME: home, XDG_CACHE_HOME: undefined, NO_COLOR: "1" };
  /** A shell in a folder, whose engines find providers only where the named CLI configuration says. */
  const shell = (folder, config, more = {}) => {
    const attempt = async (program, ...args) => {
      const settings = { ...env, TF_CLI_CONFIG_FILE: join(home, `${config}.tfrc`), TF_CLI_ARGS: "-no-color", ...more };
      const { status, output } = await run(program, args, join(home, folder), settings);
      return { status, output: output.replace(/[\s│]+/g, " ") };
    };
    const must = async (...command) => {
      const { status, output } = await attempt(...command);
      expect(status, output).toBe(0);
      return output;
    };
    const refused = async (...command) => {
      const { status, output } = await attempt(...command);
      expect(status, output).toBe(1);
      return output;
    };
    return { must, refused };
  };
  const upstreamRanIn = () => [
    ...new Set(readFileSync(join(home, "upstream-ran"), "utf8").split("\n").filter(Boolean)),
  ];
  return { home, sandbox, shell, only, upstreamRanIn };
}
