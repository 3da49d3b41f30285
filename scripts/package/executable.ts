import type { Plugin } from "esbuild";
import { compileWithBun } from "../../src/engine-cli/bun.ts";
import { LEAN_UNDICI, ROOT } from "../build-on-demand.ts";
import { bundleProvider, licences } from "../build-provider.ts";
import { runtimeFor, TARGETS } from "./runtimes.ts";

/** Bun has an `undici` of its own, which is only a shell around `fetch`, so the real one is bundled. */
const leanUndici: Plugin = {
  name: "lean-undici",
  setup(host) {
    host.onResolve({ filter: /^undici$/ }, ({ path }) => ({ path, namespace: "lean" }));
    host.onLoad({ filter: /./, namespace: "lean" }, () => ({ contents: LEAN_UNDICI, resolveDir: ROOT }));
  },
};

/** A target's Bun runtime with the provider inside. */
export async function buildExecutable(target: string): Promise<{ executable: Buffer; libraryLicences: string }> {
  const { code, metafile } = await bundleProvider(leanUndici);
  const options = ["--bytecode", `--target=bun-${TARGETS[target]}`, `--compile-executable-path=${runtimeFor(target)}`];
  return { executable: await compileWithBun(runtimeFor(), code, options), libraryLicences: licences([metafile]) };
}
