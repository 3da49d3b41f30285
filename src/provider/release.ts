import type { Diagnostic } from "../lifecycle/diagnostic.ts";

const IN_A_MODULE =
  "Stackwright was installed into this folder as a root module, and it is now called as a module. " +
  "Its stackwright_override.tf would hide the caller's provider settings. In that folder, run: stackwright uninstall";

/** Refuses a configuration that `install` has pinned to another release than the one that runs. */
export function checkRelease(pinned: unknown, running: string | undefined): Diagnostic[] {
  if (typeof pinned !== "string" || !pinned || !running || pinned === running) return [];
  if (pinned === "module") return [{ severity: "error", summary: "A module is pinned", detail: IN_A_MODULE }];
  const detail =
    `This configuration is pinned to Stackwright ${pinned}, and ${running} is running. ` +
    `With the command of release ${pinned}, run: stackwright install\n` +
    "If you are applying a saved plan and the folder has moved to another release since, make the plan again.";
  return [{ severity: "error", summary: "Another release of Stackwright", detail }];
}
