import { runInSandbox } from "../engine-cli/sandbox-run.ts";
import { replaceCloudVariables } from "../engine-cli/shell.ts";
import { onFirstSignal } from "../engine-cli/signals.ts";
import { type Sandbox, startSandbox } from "../sandbox/index.ts";
import { ADMIN_PROJECT, DEMO_PROJECT } from "../sandbox/keystone/directory.ts";
import { readSeedFile } from "../seed/file.ts";
import { launcherOf } from "./engine-command.ts";

export interface SandboxCommandOptions {
  port: number;
  seed?: string;
  state?: string;
  json?: boolean;
  allowEngineState?: boolean;
}

async function start({ port, seed, state }: SandboxCommandOptions): Promise<Sandbox> {
  const seeded = seed === undefined ? {} : await readSeedFile(seed);
  return startSandbox({ port, stateFile: state, ...seeded }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EADDRINUSE" ? new Error(`Port ${port} is in use. Choose another with --port.`) : error;
  });
}

function instructions(sandbox: Sandbox, state: string | undefined): string {
  const ending = state ? `, and ${state} keeps its objects` : " and forgets everything in it";
  return [
    `The sandbox cloud is at ${sandbox.authUrl}. Ctrl-C stops it${ending}.`,
    "",
    "To use it from another shell, paste:",
    "",
    // A leftover OS_CLOUD would win over these variables, and send the client to a real cloud.
    ...replaceCloudVariables(sandbox.env()),
    "",
    "Then run `openstack network list` or `stackwright exec -- tofu apply`.",
    "",
    "Or save this as clouds.yaml:",
    "",
    sandbox.cloudsYaml(),
  ].join("\n");
}

function credentials(sandbox: Sandbox): string {
  const { authUrl, env, cloudsYaml } = sandbox;
  return JSON.stringify({ auth_url: authUrl, env: env("demo"), admin_env: env("admin"), clouds_yaml: cloudsYaml() });
}

/** Prints how to point a client at the sandbox, and serves it until a signal ends the process. */
function serve(sandbox: Sandbox, { json, state }: SandboxCommandOptions): void {
  const removeHandlers = onFirstSignal(async (signal) => {
    await sandbox.close(); // saves the state
    removeHandlers();
    process.kill(process.pid, signal);
  });
  console.log(json ? credentials(sandbox) : instructions(sandbox, state));
}

/** Runs `stackwright sandbox`, and returns its exit status. */
export async function sandboxCommand([command, ...args]: string[], options: SandboxCommandOptions): Promise<number> {
  if (command !== undefined && options.json) {
    throw new Error(
      "--json is for a sandbox without a command. A command finds the credentials in its OS_* variables.",
    );
  }
  if (command === undefined && options.allowEngineState) throw new Error("--allow-engine-state needs a command.");
  const sandbox = await start(options);
  if (command === undefined) {
    serve(sandbox, options);
    return 0;
  }
  try {
    const run = {
      url: sandbox.url,
      credentials: sandbox.env(),
      cloudsYaml: sandbox.cloudsYaml(),
      projectIds: [DEMO_PROJECT.id, ADMIN_PROJECT.id],
      allowEngineState: options.allowEngineState ?? false,
      launcher: launcherOf("sandbox-engine"),
    };
    return await runInSandbox(command, args, run, process.env);
  } finally {
    await sandbox.close();
  }
}
