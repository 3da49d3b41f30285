import { createRequire } from "node:module";
import { dirname, join } from "node:path";

// The package finds itself by name, which works from the sources and from the bundles alike.
const require = createRequire(import.meta.url);
const manifestPath = require.resolve("stackwright/package.json");

export const VERSION: string = require(manifestPath).version;

/** The folder that holds the built provider. */
export const PROVIDER_FOLDER = join(dirname(manifestPath), "dist", "provider");

export const EXAMPLES_FOLDER = join(dirname(manifestPath), "examples");
