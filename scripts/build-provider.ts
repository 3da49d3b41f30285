import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build, type Metafile, type Plugin } from "esbuild";
import { PROVIDER_FOLDER, VERSION } from "../src/engine-cli/package.ts";
import { encodeIdentitySchemas } from "../src/provider/identity.ts";
import { encodeProviderSchema, schemaVariables } from "../src/provider/schema.ts";
import { BUNDLING, Parts, ROOT } from "./build-on-demand.ts";
import { writeAtomically } from "./write-atomically.ts";

/** The licences of the libraries in a bundle, which must ship with it. */
export function licences(bundles: readonly Metafile[]): string {
  const folders = bundles
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  const notice = (folder: string): string => {
    const read = (file: string): string => readFileSync(join(ROOT, folder, file), "utf8");
    const { name, version, license } = JSON.parse(read("package.json"));
    const files = readdirSync(join(ROOT, folder)).filter((file) => /^licen[cs]e/i.test(file));
    return [`${name} ${version}: ${license}`, ...files.map(read)].join("\n\n");
  };
  return [...new Set(folders)].sort().map(notice).join("\n\n");
}

/** An engine quotes the first line of a plugin that does not start, but only from standard output. */
const NEEDS_NODE = `command -v node >/dev/null || { echo "Stackwright's provider needs node on PATH."; exit 1; }`;

/**
 * Shell and JavaScript at once. Given NODE_EXTRA_CA_CERTS, Node parses every authority before it runs a line. The
 * provider reads that file itself when it needs it, so the variable is renamed while Node starts.
 * The flag is explained in src/provider/wire/server.ts, and is left out if the user sets NODE_OPTIONS, which could conflict.
 */
const LAUNCHER = `#!/bin/sh
":" //; ${NEEDS_NODE}; export STACKWRIGHT_CA_CERTS="$NODE_EXTRA_CA_CERTS"; unset NODE_EXTRA_CA_CERTS; export NODE_OPTIONS="\${NODE_OPTIONS:---use-openssl-ca}"; exec node "$0" "$@"
if (process.env.STACKWRIGHT_CA_CERTS) process.env.NODE_EXTRA_CA_CERTS = process.env.STACKWRIGHT_CA_CERTS;
`;

/** The provider as one CommonJS program that requires only Node's own modules. */
export async function bundleProvider(
  plugin: Plugin,
  entryPoint = "src/provider/main.ts",
): Promise<{ code: string; metafile: Metafile }> {
  const { outputFiles, metafile } = await build({
    ...BUNDLING,
    entryPoints: [entryPoint],
    plugins: [plugin],
    define: {
      PREBUILT_SCHEMA: JSON.stringify(Buffer.from(encodeProviderSchema()).toString("base64")),
      PREBUILT_IDENTITY_SCHEMAS: JSON.stringify(Buffer.from(encodeIdentitySchemas()).toString("base64")),
      RELEASE: JSON.stringify(VERSION),
      SCHEMA_VARIABLES: JSON.stringify(schemaVariables()),
    },
  });
  return { code: outputFiles[0]?.text ?? "", metafile };
}

/** Builds the provider executable into a folder that `dev_overrides` can point at. */
export async function buildProvider(folder = PROVIDER_FOLDER, entryPoint?: string): Promise<void> {
  const parts = new Parts();
  const { code, metafile } = await bundleProvider(parts.plugin, entryPoint);
  // Without this file, Node would take the bundle for a module, like the package around it.
  await writeAtomically(join(folder, "package.json"), '{ "type": "commonjs" }\n');
  await writeAtomically(join(folder, "THIRD-PARTY-LICENSES"), licences([metafile, ...parts.bundles]));
  await writeAtomically(join(folder, "terraform-provider-openstack"), LAUNCHER + parts.around(code), 0o755);
}
