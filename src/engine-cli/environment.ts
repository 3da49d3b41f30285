import { devNull } from "node:os";

const USER_SETTING = /^(OS_|TF_(?!LOG)|TOFU_|TERRAFORM_CONFIG$)/;

/**
 * Copies an environment without the user's cloud and engine settings, so that a demo or a test cannot reach
 * production. HOME stays, because version managers need it; the files in it are overridden by empty ones.
 */
export function cleanEnvironment(base: NodeJS.ProcessEnv = process.env): NodeJS.ProcessEnv {
  const unproxied = [base.no_proxy || base.NO_PROXY, "127.0.0.1", "localhost"].filter(Boolean).join(",");
  return {
    ...Object.fromEntries(Object.entries(base).filter(([name]) => !USER_SETTING.test(name))),
    OS_CLIENT_CONFIG_FILE: devNull,
    OS_CLIENT_SECURE_FILE: devNull,
    TF_CLI_CONFIG_FILE: devNull,
    CHECKPOINT_DISABLE: "1",
    NO_PROXY: unproxied,
    no_proxy: unproxied,
  };
}
