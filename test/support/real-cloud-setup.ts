import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { TestProject } from "vitest/node";
import type { RealCloud, User } from "./cloud.ts";
import { entryAsEnv } from "./clouds-yaml.ts";
import type { Env } from "./http.ts";

declare module "vitest" {
  interface ProvidedContext {
    realCloud?: RealCloud;
  }
}

const DEVCLOUD = fileURLToPath(new URL("../../tools/devcloud/devcloud", import.meta.url));

function devcloudEnv(user: User): Env {
  const exports = execFileSync(DEVCLOUD, ["env", user], { encoding: "utf8" });
  const pairs = [...exports.matchAll(/^export (\w+)=(.*)$/gm)].map(([, name, value]) => [name, value]);
  return Object.fromEntries(pairs.filter(([name]) => name !== "OS_CLIENT_CONFIG_FILE"));
}

function startDevcloud(): RealCloud {
  const services = readFileSync(new URL("devcloud-services.txt", import.meta.url), "utf8")
    .trim()
    .split(/\s+/);
  const status = spawnSync(DEVCLOUD, ["status"], { encoding: "utf8" }).stdout;
  const up = [...status.matchAll(/^(\w+) .* up$/gm)].map(([, service]) => service);
  if (!services.every((service) => up.includes(service))) {
    execFileSync(DEVCLOUD, ["up", ...services], { stdio: "inherit" });
  }
  return {
    kind: "devcloud",
    users: { demo: devcloudEnv("demo"), admin: devcloudEnv("admin"), service: devcloudEnv("service") },
  };
}

function namedCloud(name: string): RealCloud {
  const admin = process.env.STACKWRIGHT_TEST_ADMIN_CLOUD;
  return {
    kind: "named",
    users: {
      demo: entryAsEnv(name),
      admin: admin ? entryAsEnv(admin) : undefined,
    },
    externalNetwork: process.env.STACKWRIGHT_TEST_EXTERNAL_NETWORK,
  };
}

export default function setup(project: TestProject): void {
  const name = process.env.STACKWRIGHT_TEST_CLOUD;
  project.provide("realCloud", name ? namedCloud(name) : startDevcloud());
}
