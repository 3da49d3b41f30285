import { basename } from "node:path";

/** A root module, and how its user runs the engine. */
export interface Site {
  readonly root: string;
  readonly engine: string;
  readonly env: NodeJS.ProcessEnv;
}

export const PROVIDER = "terraform-provider-openstack/openstack";
export const TOFU_HOST = "registry.opentofu.org";
export const TERRAFORM_HOST = "registry.terraform.io";

export const isTerraform = (engine: string): boolean => basename(engine).startsWith("terraform");
