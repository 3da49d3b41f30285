import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { type BuildOptions, build, type Metafile, type Plugin } from "esbuild";
import { PROVIDER_FOLDER } from "../src/launch/package.ts";
import { encodeProviderSchema } from "../src/provider/schema.ts";
import { writeAtomically } from "./write-atomically.ts";

const ROOT = resolve(import.meta.dirname, "..");

/** The licences of the libraries in a bundle, which must travel with it. */
function licences(bundles: readonly Metafile[]): string {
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

const BUNDLING = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: "node",
  target: "node20.19",
  format: "cjs", // starts faster than a module; `import()` still runs a library only at first use
  minifyWhitespace: true,
  minifySyntax: true,
  metafile: true,
  write: false,
} satisfies BuildOptions;

/** Embeds the libraries that most launches never import as text, which costs far less to skip than code. */
function compiledOnDemand(libraries: RegExp, bundles: Metafile[]): Plugin {
  return {
    name: "compiled-on-demand",
    setup(host): void {
      host.onResolve({ filter: libraries }, ({ path }) => ({ path, namespace: "on-demand" }));
      host.onLoad({ filter: /./, namespace: "on-demand" }, async ({ path }) => {
        const { outputFiles, metafile } = await build({ ...BUNDLING, entryPoints: [path] });
        bundles.push(metafile);
        const source = JSON.stringify(outputFiles[0]?.text);
        const parameters = '["module", "exports", "require"]';
        const compile = `require("node:vm").compileFunction(${source}, ${parameters}, { filename: "${path}" })`;
        return { contents: `${compile}(module, exports, require);` };
      });
    },
  };
}

/** Builds the provider executable into a folder that `dev_overrides` can point at. */
export async function buildProvider(folder = PROVIDER_FOLDER, entryPoint = "src/provider/main.ts"): Promise<void> {
  const embedded: Metafile[] = [];
  const { outputFiles, metafile } = await build({
    ...BUNDLING,
    entryPoints: [entryPoint],
    plugins: [compiledOnDemand(/^(undici|yaml|xz-decompress|zstddec\/stream)$/, embedded)],
    lineLimit: 200, // Node prints the offending line of a crash
    banner: { js: "#!/usr/bin/env node" },
    define: { PREBUILT_SCHEMA: JSON.stringify(Buffer.from(encodeProviderSchema()).toString("base64")) },
  });
  // Without this file, Node would take the bundle for a module, like the package around it.
  await writeAtomically(join(folder, "package.json"), '{ "type": "commonjs" }\n');
  await writeAtomically(join(folder, "THIRD-PARTY-LICENSES"), licences([metafile, ...embedded]));
  for (const { contents } of outputFiles) {
    await writeAtomically(join(folder, "terraform-provider-openstack"), contents, 0o755);
  }
}
