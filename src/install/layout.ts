// Where an installation keeps what, relative to the root module.
import { PROVIDER } from "../engine-cli/context.ts";

/** The engines' local mirror. They ask no registry about a provider that they find in it. */
export const MIRROR = "terraform.d/plugins";

export const GUARD = "stackwright-guard.tf";

export const HOME = "terraform.d/stackwright";
export const RECORD = `${HOME}/install.json`;
/** This machine's copy of the provider. Its own `.gitignore` keeps it out of Git. */
export const PROGRAM_FOLDER = `${HOME}/provider`;
/** By registry host, the packages of upstream that the mirror held. */
export const UPSTREAM_BACKUP = `${HOME}/upstream`;

export const mirrorFolder = (host: string): string => `${MIRROR}/${host}/${PROVIDER}`;

/** `a/b/c` gives `a`, `a/b` and `a/b/c`. */
export const foldersDownTo = (path: string): string[] =>
  path.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));
