// Where an installation keeps what, relative to the root module.
import { join } from "node:path";
import { PROVIDER } from "../engine-cli/site.ts";

export const EXECUTABLE = "terraform-provider-openstack";

/** The engines install a provider that they find here from here, and ask no registry about it. */
export const MIRROR = "terraform.d/plugins";

export const GUARD = "stackwright-guard.tf";

export const HOME = "terraform.d/stackwright";
export const RECORD = `${HOME}/install.json`;
/** This machine's copy of the provider. It hides itself from Git. */
export const PROGRAM_FOLDER = `${HOME}/provider`;
/** By registry host, the packages of upstream that the mirror held. */
export const SET_ASIDE = `${HOME}/upstream`;

export const mirrorFolder = (host: string): string => join(MIRROR, host, PROVIDER);

/** A relative path, after each of its parents. */
export const foldersDownTo = (path: string): string[] =>
  path.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));
