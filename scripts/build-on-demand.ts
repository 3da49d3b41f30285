// Embeds a part of a bundle as text and bytecode, which cost almost nothing until the part is imported.
import { resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { brotliCompressSync, constants } from "node:zlib";
import { type BuildOptions, build, type Metafile, type Plugin } from "esbuild";

export const ROOT = resolve(import.meta.dirname, "..");

export const BUNDLING = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: "node",
  target: "node20.19",
  format: "cjs", // starts faster than a module; `import()` still runs a library only at first use
  mainFields: ["module", "main"],
  supported: { "dynamic-import": false },
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200, // Node prints the offending line of a crash
  metafile: true,
  write: false,
} satisfies BuildOptions;

/** The parts that most launches need. The others are not worth the size of their bytecode. */
const PRECOMPILED = /^(\.\/service\.ts|undici|yaml)$/;
const SELDOM_USED = /^(re2js|xz-decompress|zstddec\/stream|\.\.\/web\/fetch\/body\.js)$/;

/** What the transport uses of undici, whose index also loads fetch, WebSocket, caches and mocks. */
export const LEAN_UNDICI = `
  require("undici/lib/dispatcher/dispatcher.js").prototype.request = require("undici/lib/api/api-request.js");
  exports.Agent = require("undici/lib/dispatcher/agent.js");
  exports.ProxyAgent = require("undici/lib/dispatcher/proxy-agent.js");`;

/**
 * Optimising the HTTP parser's WebAssembly costs more than a run could win back. The flag is set as late as undici
 * loads, because V8 takes no bytecode after it, not even that of Node's own modules.
 */
const PLAIN_WEBASSEMBLY = `require("node:v8").setFlagsFromString("--liftoff-only");`;

/** Bytecode fits only the executable that made it, and V8's own check does not tell every two builds apart. */
const RUNTIME = "[process.execPath, process.version, process.platform, process.arch].join()";

function bytecodeOf(filename: string, source: string): Buffer {
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

/** An expression for the bytes. Every launch reads the whole file, and V8 skips a comment faster than a string. */
function embedded(bytes: Buffer): string {
  const packed = brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 6 } });
  return `unpack(() => {//${packed.toString("base64")}\n}, ${bytes.length})`;
}

function loader(name: string, code: string): string {
  const source = `(function(module, exports, require) {${code}\n})`;
  const fits = `${RUNTIME} === ${JSON.stringify(new Script(RUNTIME).runInThisContext())}`;
  const bytecode = PRECOMPILED.test(name) && `${fits} ? ${embedded(bytecodeOf(name, source))} : undefined`;
  const options = `{ filename: ${JSON.stringify(name)}, cachedData: ${bytecode || undefined} }`;
  return `new (require("node:vm").Script)(${embedded(Buffer.from(source))}.toString(), ${options}).runInThisContext()`;
}

/** Splits a program into parts, each bundled by itself. Parts share no module, so they must share no state or class. */
export class Parts {
  readonly bundles: Metafile[] = [];
  readonly #loaders = new Map<string, string>();

  readonly plugin: Plugin = {
    name: "on-demand",
    setup: (host) => {
      for (const filter of [PRECOMPILED, SELDOM_USED]) {
        host.onResolve({ filter }, ({ path, resolveDir, importer }) =>
          importer === "<stdin>" ? undefined : { path, namespace: "part", pluginData: resolveDir },
        );
      }
      host.onLoad({ filter: /./, namespace: "part" }, async ({ path, pluginData: resolveDir }) => {
        const contents =
          path === "undici" ? LEAN_UNDICI + PLAIN_WEBASSEMBLY : `module.exports = require(${JSON.stringify(path)});`;
        const built = await build({ ...BUNDLING, stdin: { contents, resolveDir }, plugins: [this.plugin] });
        this.bundles.push(built.metafile);
        this.#loaders.set(path, loader(path, built.outputFiles[0]?.text ?? ""));
        const part = `require(${JSON.stringify(`part:${path}`)})`;
        // Checks cannot await an import, so re2js is loaded when its class is first touched.
        return {
          contents:
            path === "re2js"
              ? `module.exports = { get RE2JS() { return ${part}.RE2JS; } };`
              : `module.exports = ${part};`,
        };
      });
      host.onResolve({ filter: /^part:/ }, () => ({ external: true }));
    },
  };

  /** The main bundle, with a `require` that also knows the parts. */
  around(main: string): string {
    const parts = [...this.#loaders].sort().map(([name, load]) => `${JSON.stringify(`part:${name}`)}: () => ${load},`);
    return `const parts = {\n${parts.join("\n")}\n};
function unpack(holder, size) {
  const packed = Buffer.from(String(holder).slice("() => {//".length, -2), "base64");
  return require("node:zlib").brotliDecompressSync(packed, { chunkSize: size + 64 });
}
const loaded = {};
function load(name) {
  if (!parts[name]) return require(name);
  if (loaded[name]) return loaded[name].exports;
  const part = { exports: {} };
  parts[name]()(part, part.exports, load);
  loaded[name] = part;
  return part.exports;
}
(function(require) {${main}})(load);\n`;
  }
}
