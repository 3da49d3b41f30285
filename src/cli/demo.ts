import { copyFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { cleanEnvironment } from "../engine-cli/environment.ts";
import { execEngine } from "../engine-cli/exec.ts";
import { findEngine } from "../engine-cli/find-engine.ts";
import { EXAMPLES_FOLDER } from "../engine-cli/package.ts";
import { withTemporaryFolder } from "../engine-cli/temporary-folder.ts";
import { startSandbox } from "../sandbox/index.ts";
import { paint, showsColour } from "./terminal.ts";

const EXAMPLE = join(EXAMPLES_FOLDER, "web-server", "main.tf");

const STEPS = [
  { title: "Prepare the example", args: ["init"] },
  { title: "Build a server with its network, volume and floating IP", args: ["apply", "-auto-approve"] },
  { title: "Plan again: nothing is left to change", args: ["plan", "-detailed-exitcode"] },
  { title: "Destroy it", args: ["destroy", "-auto-approve"] },
];

function announce(text: string): void {
  console.log(`\n${paint(["bold", "cyan"], `==> ${text}`)}`);
}

async function runSteps(engine: string, folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  const options = ["-input=false", ...(showsColour() ? [] : ["-no-color"])];
  for (const { title, args } of STEPS) {
    const command = [basename(engine), ...args].join(" ");
    announce(`${title} (stackwright exec -- ${command})`);
    const status = await execEngine(engine, [`-chdir=${folder}`, ...args, ...options], env);
    if (status !== 0) throw new Error(`The demo stopped, because "${command}" exited with status ${status}.`);
  }
}

/** Applies, plans and destroys a copy of the example, in a sandbox of its own. */
export async function runDemo(): Promise<void> {
  const engine = await findEngine();
  const sandbox = await startSandbox({ port: 0 });
  try {
    announce(`Started a sandbox cloud at ${sandbox.authUrl}`);
    await withTemporaryFolder(async (folder) => {
      // Only the configuration: state or variables left beside it could belong to a real cloud.
      await copyFile(EXAMPLE, join(folder, basename(EXAMPLE)));
      await runSteps(engine, folder, { ...cleanEnvironment(), ...sandbox.env(), TF_IN_AUTOMATION: "1" });
    });
  } finally {
    await sandbox.close();
  }
  announce(`The demo passed. Its configuration is ${EXAMPLE}`);
}
