import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { TestProject } from "vitest/node";
import type { RealCloud, User } from "./cloud.ts";
import { entryAsEnv } from "./clouds-yaml.ts";
import type { Env } from "./http.ts";
import { PROFILE } from "./profile.ts";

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
  execFileSync(DEVCLOUD, ["up", "all"], { stdio: "inherit" });
  return {
    kind: "devcloud",
    profile: PROFILE,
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
