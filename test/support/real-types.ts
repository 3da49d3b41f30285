// Keeps the list of the types that have passed a scenario on each profile of the test cloud, which the compatibility page shows.
import { readFileSync, writeFileSync } from "node:fs";
import type { Reporter, TestModule } from "vitest/node";
import { PROFILE } from "./profile.ts";

const LIST = new URL(`../compat/run-on/${PROFILE}.txt`, import.meta.url);

declare module "vitest" {
  interface TaskMeta {
    types?: string[];
  }
}

export default class RealTypes implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    if (process.env.STACKWRIGHT_TEST_CLOUD || process.env.STACKWRIGHT_TEST_PROVIDER) return;
    const passed = modules.flatMap(({ children }) => [...children.allTests("passed")]);
    const listed = new Set(readFileSync(LIST, "utf8").split("\n").filter(Boolean));
    const all = new Set([...listed, ...passed.flatMap((test) => test.meta().types ?? [])]);
    if (all.size === listed.size) return;
    writeFileSync(LIST, `${[...all].sort().join("\n")}\n`);
    console.log(`${all.size - listed.size} more types have run on this profile. Run: npm run docs`);
  }
}
