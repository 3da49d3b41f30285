// Runs any command so that it, and the engines that it starts, see a sandbox as their only cloud.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { withoutCloudSettings } from "./environment.ts";
import { runInForeground } from "./run-in-foreground.ts";
import { withTemporaryFolder } from "./temporary-folder.ts";
import { wrapEngines } from "./wrappers.ts";

export interface SandboxRun {
  url: string;
  /** The OS_* variables. */
  credentials: Record<string, string>;
  cloudsYaml: string;
  /** The projects that every sandbox has, by which a state that one wrote is known. */
  projectIds: string[];
  allowEngineState: boolean;
  /** The command line that calls `execSandboxEngine`. */
  launcher: string[];
}

/** OpenStack's clients read only the first file that they find, so these hide the user's. */
async function cloudSettings(folder: string, run: SandboxRun): Promise<NodeJS.ProcessEnv> {
  const [clouds, secure] = [join(folder, "clouds.yaml"), join(folder, "secure.yaml")];
  await writeFile(clouds, run.cloudsYaml);
  await writeFile(secure, "clouds: {}\n");
  return {
    ...run.credentials,
    OS_CLIENT_CONFIG_FILE: clouds,
    OS_CLIENT_SECURE_FILE: secure,
    STACKWRIGHT_SANDBOX_URL: run.url,
    STACKWRIGHT_SANDBOX_PROJECTS: run.projectIds.join(),
    STACKWRIGHT_SANDBOX_ANY_STATE: run.allowEngineState ? "1" : undefined,
  };
}

/** Returns the command's exit status. */
export function runInSandbox(
  command: string,
  args: string[],
  run: SandboxRun,
  user: NodeJS.ProcessEnv,
): Promise<number> {
  return withTemporaryFolder(async (folder) => {
    const { program, settings } = await wrapEngines(folder, command, run.launcher, user);
    return runInForeground(program, args, {
      ...withoutCloudSettings(user),
      ...(await cloudSettings(folder, run)),
      ...settings,
      // A provider that is running already has its own environment, and may be logged in to a real cloud.
      TF_REATTACH_PROVIDERS: undefined,
    });
  });
}
