import { devNull } from "node:os";

const ENGINE_SETTING = /^(TF_(?!LOG)|TOFU_|TERRAFORM_CONFIG$)/;

const without = (env: NodeJS.ProcessEnv, names: RegExp): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !names.test(name)));

/** Copies an environment without the user's cloud settings. The files in HOME are overridden by empty ones. */
export function withoutCloudSettings(base: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const unproxied = [base.no_proxy || base.NO_PROXY, "127.0.0.1", "localhost"].filter(Boolean).join(",");
  return {
    ...without(base, /^OS_/),
    OS_CLIENT_CONFIG_FILE: devNull,
    OS_CLIENT_SECURE_FILE: devNull,
    NO_PROXY: unproxied,
    no_proxy: unproxied,
  };
}

/**
 * Copies an environment without the user's cloud and engine settings, so that a demo or a test cannot reach
 * production. HOME stays, because version managers need it.
 */
export function cleanEnvironment(base: NodeJS.ProcessEnv = process.env): NodeJS.ProcessEnv {
  return {
    ...without(withoutCloudSettings(base), ENGINE_SETTING),
    TF_CLI_CONFIG_FILE: devNull,
    CHECKPOINT_DISABLE: "1",
  };
}
