// Which release a build is, and when a folder may move to another.
import { spawnSync } from "node:child_process";
import { pathWithNode } from "../engine-cli/platform.ts";
import { isOlder } from "./version.ts";

export const RELEASE = /^\d+\.\d+\.\d+(?:-[\w.-]+)?$/;

export interface ReleaseOptions {
  readonly allowDowngrade?: boolean | undefined;
  /** Refuses any other release than the folder's. */
  readonly frozen?: boolean | undefined;
}

/** What the provider's executable says of itself. `undefined` if it does not say. */
export function releaseOf([program, ...args]: [string, ...string[]], env: NodeJS.ProcessEnv): string | undefined {
  const options = { env: { ...env, PATH: pathWithNode(env) }, encoding: "utf8", timeout: 30_000 } as const;
  const { stdout } = spawnSync(program, [...args, "--version"], options);
  const release = /^Stackwright (\S+)/.exec(stdout ?? "")?.[1];
  return release && RELEASE.test(release) ? release : undefined;
}

export function checkMove(pinned: string | undefined, next: string, { allowDowngrade, frozen }: ReleaseOptions): void {
  if (pinned === next) return;
  if (!pinned && frozen) throw new Error("This folder has no release yet. Run `stackwright install`, and commit that.");
  const both = `This folder is pinned to Stackwright ${pinned}, and this is ${next}. Get ${pinned} and run this again`;
  if (frozen) throw new Error(`${both}.`);
  if (pinned && isOlder(next, pinned) && !allowDowngrade)
    throw new Error(`${both}, or take the folder down with: stackwright install --allow-downgrade`);
}
