import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { testCloud } from "../support/cloud.ts";
import { enginePath, providerFolder } from "../support/programs.ts";
import { start, workspace } from "./workspace.ts";

const SOURCE = "terraform-provider-openstack/openstack";

/** Starts an apply, in a process group of its own, in which the engine launches the built provider. */
export async function startApply(hcl: string, variables: Record<string, string> = {}) {
  const folder = workspace({
    "main.tf": `terraform {\n required_providers {\n openstack = { source = "${SOURCE}" }\n}\n}\n${hcl}`,
    "cli.tfrc": `provider_installation {\n dev_overrides {\n "${SOURCE}" = ${JSON.stringify(await providerFolder())}\n}\n}\n`,
  });
  const env = {
    ...cleanEnvironment(),
    ...(await testCloud()).env(),
    CHECKPOINT_DISABLE: "1",
    TF_CLI_CONFIG_FILE: join(folder, "cli.tfrc"),
    ...variables,
  };
  const saved = () =>
    JSON.parse(readFileSync(join(folder, "terraform.tfstate"), "utf8")).resources.flatMap(({ instances }) =>
      instances.map(({ attributes }) => attributes),
    );
  const savedIds = (): string[] => saved().map(({ id }) => id);
  return { ...start(await enginePath(), ["apply", "-auto-approve", "-json"], folder, env), saved, savedIds };
}
