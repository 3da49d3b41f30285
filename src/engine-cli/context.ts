import { basename, resolve } from "node:path";

/** A root module, and how its user runs the engine. */
export interface EngineContext {
  readonly root: string;
  readonly engine: string;
  readonly env: NodeJS.ProcessEnv;
}

export const PROVIDER = "terraform-provider-openstack/openstack";
export const EXECUTABLE = "terraform-provider-openstack";
export const TOFU_HOST = "registry.opentofu.org";
export const TERRAFORM_HOST = "registry.terraform.io";

/** Where the engine keeps a root's modules and providers. */
export const dataFolder = (root: string, env: NodeJS.ProcessEnv): string =>
  resolve(root, env.TF_DATA_DIR || ".terraform");

/** Where the provider notes what its next run may read ahead. */
export const hintsFolder = (root: string, env: NodeJS.ProcessEnv): string =>
  resolve(dataFolder(root, env), "stackwright-hints");

export const isTerraform = (engine: string): boolean => basename(engine).startsWith("terraform");
