import { resolve } from "node:path";
import { firstOnPath } from "../engine-cli/find-engine.ts";
import { type Site, TERRAFORM_HOST, TOFU_HOST } from "../engine-cli/site.ts";
import { readLockFile } from "./lock-file.ts";

/** With both engines on PATH and none named, the lock file tells which one is used here. */
export function siteOf(root: string, named: string | undefined, env: NodeJS.ProcessEnv): Site {
  const lock = readLockFile(root) ?? "";
  const prefersTerraform = lock.includes(`${TERRAFORM_HOST}/`) && !lock.includes(`${TOFU_HOST}/`);
  const onPath = firstOnPath(prefersTerraform ? ["terraform", "tofu"] : ["tofu", "terraform"], env);
  const engine = named?.includes("/") ? resolve(named) : (named ?? onPath);
  if (!engine) throw new Error("Neither tofu nor terraform is on PATH. Name your engine with --engine.");
  return { root, engine, env };
}
