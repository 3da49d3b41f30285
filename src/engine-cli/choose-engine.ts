import { resolve } from "node:path";
import { type EngineContext, TERRAFORM_HOST, TOFU_HOST } from "./context.ts";
import { firstOnPath } from "./find-engine.ts";
import { lockedProviders } from "./lock-file.ts";
import { isPath } from "./platform.ts";

/** With both engines on PATH and none named, the lock file tells which one is used here. */
export function contextFor(root: string, named: string | undefined, env: NodeJS.ProcessEnv): EngineContext {
  const hosts = named ? [] : lockedProviders(root).map(({ address }) => address.split("/")[0]);
  const prefersTerraform = hosts.includes(TERRAFORM_HOST) && !hosts.includes(TOFU_HOST);
  const onPath = firstOnPath(prefersTerraform ? ["terraform", "tofu"] : ["tofu", "terraform"], env);
  const engine = named && isPath(named) ? resolve(named) : (named ?? onPath);
  if (!engine) throw new Error("Neither tofu nor terraform is on PATH. Name your engine with --engine.");
  return { root, engine, env };
}
