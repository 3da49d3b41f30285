import { startSandbox } from "../sandbox/index.ts";

const shellQuote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** Serves the sandbox until the process is interrupted, and prints how to point a client at it. */
export async function serveSandbox(port: number): Promise<void> {
  const sandbox = await startSandbox({ port }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EADDRINUSE" ? new Error(`Port ${port} is in use. Choose another with --port.`) : error;
  });
  const lines = [
    `The sandbox cloud is at ${sandbox.authUrl}. Ctrl-C stops it and forgets everything in it.`,
    "",
    "To use it from another shell, paste:",
    "",
    // A leftover OS_CLOUD would win over the variables below, and send the client to a real cloud.
    "unset $(env | grep -o '^OS_[A-Za-z0-9_]*') OS_CLOUD",
    ...Object.entries(sandbox.env()).map(([name, value]) => `export ${name}=${shellQuote(value)}`),
    "",
    "Then run `openstack network list` or `stackwright exec -- tofu apply`.",
    "",
    "Or save this as clouds.yaml:",
    "",
    sandbox.cloudsYaml(),
  ];
  console.log(lines.join("\n"));
}
