import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build, type Metafile } from "esbuild";
import { PROVIDER_FOLDER } from "../src/launch/package.ts";
import { encodeProviderSchema } from "../src/provider/schema.ts";
import { writeAtomically } from "./write-atomically.ts";

const ROOT = resolve(import.meta.dirname, "..");

/** The licences of the libraries in a bundle, which must travel with it. */
function licences({ inputs }: Metafile): string {
  const folders = Object.keys(inputs).flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  const notice = (folder: string): string => {
    const read = (file: string): string => readFileSync(join(ROOT, folder, file), "utf8");
    const { name, version, license } = JSON.parse(read("package.json"));
    const files = readdirSync(join(ROOT, folder)).filter((file) => /^licen[cs]e/i.test(file));
    return [`${name} ${version}: ${license}`, ...files.map(read)].join("\n\n");
  };
  return [...new Set(folders)].sort().map(notice).join("\n\n");
}

/** Builds the provider executable into a folder that `dev_overrides` can point at. */
export async function buildProvider(folder = PROVIDER_FOLDER): Promise<void> {
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: ["src/provider/main.ts"],
    bundle: true,
    platform: "node",
    target: "node20.19",
    format: "cjs", // starts faster than a module; `import()` still runs a library only at first use
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200, // Node prints the offending line of a crash
    banner: { js: "#!/usr/bin/env node" },
    define: { PREBUILT_SCHEMA: JSON.stringify(Buffer.from(encodeProviderSchema()).toString("base64")) },
    metafile: true,
    write: false,
  });
  // Without this file, Node would take the bundle for a module, like the package around it.
  await writeAtomically(join(folder, "package.json"), '{ "type": "commonjs" }\n');
  await writeAtomically(join(folder, "THIRD-PARTY-LICENSES"), licences(metafile));
  for (const { contents } of outputFiles) {
    await writeAtomically(join(folder, "terraform-provider-openstack"), contents, 0o755);
  }
}
