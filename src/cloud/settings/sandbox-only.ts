import { CloudError } from "../errors.ts";
import type { Setting } from "./layer.ts";

/** The sandbox that `stackwright sandbox -- COMMAND` has started for this process. */
export const sandboxUrl = (env: NodeJS.ProcessEnv): string | undefined => env.STACKWRIGHT_SANDBOX_URL || undefined;

/** Under that command, refuses a URL of any other server. */
export function requireSandbox({ value, source }: Setting, env: NodeJS.ProcessEnv): void {
  const allowed = sandboxUrl(env);
  const { origin } = new URL(value);
  if (!allowed || origin === allowed) return;
  throw new CloudError(
    `This run may reach only the sandbox at ${allowed}, but ${source} names ${origin}. Nothing was sent. ` +
      'Leave the login to the OS_* variables that `stackwright sandbox` sets, or use cloud = "sandbox".',
  );
}
