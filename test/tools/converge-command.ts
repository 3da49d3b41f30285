import { execFile } from "node:child_process";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { testCloud } from "../support/cloud.ts";
import { CLI } from "./workspace.ts";

/** Runs the built command against the cloud under test. Its input stays open, so a question would hang it. */
export async function converge(cwd: string, args: string[], variables: Record<string, string> = {}) {
  const env = { ...cleanEnvironment(), NO_COLOR: "", ...(await testCloud()).env(), ...variables };
  return new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(CLI, ["converge", ...args], { cwd, env }, (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, stdout, stderr }),
    );
  });
}

/** The writes in the sandbox's log from a position on. A real cloud has no log to read. */
export const writesSince = (sandbox, position = 0) =>
  (sandbox?.requests.slice(position) ?? [])
    .filter(({ service, method }) => service !== "identity" && method !== "GET")
    .map(({ method, path }) => `${method} ${path}`);
