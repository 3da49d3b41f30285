import { spawn, spawnSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { connect } from "node:http2";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { connect as connectTls } from "node:tls";
import { buildSync } from "esbuild";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { createIdentity } from "./certificate.ts";
import { ReadResource_Request, ReadResource_Response } from "./generated/tfplugin6.ts";

const folder = mkdtempSync(join(tmpdir(), "wire-"));
const plugin = join(folder, "plugin.cjs");
const engine = createIdentity();
const ENGINE_ENV = {
  TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
  PLUGIN_CLIENT_CERT: engine.cert,
  TMPDIR: folder,
};
const SCHEMA = "/tfplugin6.Provider/GetProviderSchema";

beforeAll(() => {
  const contents = `
    import { log } from "./log.ts";
    import { serve } from "./server.ts";
    log("debug", "a detail");
    log("warn", "a warning");
    serve({
      getProviderSchema: () => Buffer.from("schema"),
      readResource: async (request) => ({ diagnostics: [], private: request.private }),
      stopProvider: async () => { throw new Error("hunter2"); },
    });`;
  buildSync({ stdin: { contents, resolveDir: import.meta.dirname }, bundle: true, platform: "node", outfile: plugin });
});
afterAll(() => rmSync(folder, { recursive: true }));

async function start(env = {}) {
  const child = spawn(process.execPath, [plugin], { env: { ...ENGINE_ENV, ...env } });
  onTestFinished(() => void child.kill("SIGKILL"));
  const exited = once(child, "exit");
  const [line] = await once(createInterface(child.stdout), "line");
  const [, , network, address, , certificate] = line.split("|");
  const where = network === "unix" ? { path: address } : { host: "127.0.0.1", port: Number(address.split(":")[1]) };
  const ca = new X509Certificate(Buffer.from(certificate, "base64")).toString();

  const call = (path, message = new Uint8Array(), { key, cert } = engine) =>
    new Promise((resolve, reject) => {
      const tls = { ...where, ca, key, cert, servername: "localhost", ALPNProtocols: ["h2"] };
      const session = connect("https://localhost", { createConnection: () => connectTls(tls), maxSessionMemory: 100 });
      const stream = session.on("error", reject).request({ ":method": "POST", ":path": path });
      const chunks = [];
      const headers = {};
      for (const event of ["response", "trailers"]) stream.on(event, (fields) => Object.assign(headers, fields));
      stream.on("data", (chunk) => chunks.push(chunk)).on("error", reject);
      stream.on("close", () => {
        session.destroy();
        const status = headers["grpc-status"];
        if (!status) return reject(new Error("no answer"));
        resolve({ status, error: headers["grpc-message"], body: Buffer.concat(chunks).subarray(5) });
      });
      const prefix = Buffer.alloc(5);
      prefix.writeUInt32BE(message.length, 1);
      stream.end(Buffer.concat([prefix, message]));
    });
  return { child, exited, line, network, address, call };
}

test("run by hand, it says what it is and fails", () => {
  const { status, stdout } = spawnSync(process.execPath, [plugin], { env: {}, encoding: "utf8" });
  expect([status, stdout]).toEqual([1, expect.stringContaining("stackwright exec -- tofu plan")]);
});

test("it answers the engine's certificate and no other", async () => {
  const { line, call } = await start();
  expect(line).toMatch(/^1\|6\|unix\|[^|]+\|grpc\|[A-Za-z0-9+/]+$/);
  await expect(call(SCHEMA, undefined, createIdentity())).rejects.toThrow();
  await expect(call(SCHEMA, undefined, {})).rejects.toThrow();
  expect(await call(SCHEMA)).toEqual({ status: "0", body: Buffer.from("schema") });
});

test.each([
  ["too long for a socket", "x".repeat(120)],
  ["named with the handshake's separator", "a|b"],
])("it listens on loopback when the temporary folder is %s", async (_, name) => {
  mkdirSync(join(folder, name));
  const { address, call } = await start({ TMPDIR: join(folder, name) });
  expect(address).toMatch(/^127\.0\.0\.1:\d+$/);
  expect(await call(SCHEMA)).toMatchObject({ status: "0" });
});

test("a large value travels both ways", async () => {
  const { call } = await start();
  const value = Buffer.alloc(20_000_000, "state");
  const request = ReadResource_Request.encode({ typeName: "big", private: value }).finish();
  const { body } = await call("/tfplugin6.Provider/ReadResource", request);
  expect(value.equals(ReadResource_Response.decode(body).private)).toBe(true);
});

test("unknown calls and failing handlers get a status, and serving goes on", async () => {
  const { call } = await start();
  expect(await call("/plugin.GRPCStdio/StreamStdio")).toMatchObject({ status: "12" });
  const { status, error } = await call("/tfplugin6.Provider/StopProvider");
  expect([status, decodeURIComponent(error)]).toEqual(["13", expect.stringMatching(/^Error\n +at /)]);
  expect(error).not.toContain("hunter2");
  expect(await call(SCHEMA)).toMatchObject({ status: "0" });
});

test("it outlives signals, and exits cleanly on Shutdown", async () => {
  const { child, exited, address, call } = await start();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) child.kill(signal);
  expect(await call("/plugin.GRPCController/Shutdown")).toMatchObject({ status: "0" });
  expect(await exited).toEqual([0, null]);
  expect(existsSync(dirname(address))).toBe(false);
});

test("it exits when the engine is gone", async () => {
  const { child, exited, address } = await start();
  child.stdout.destroy();
  expect(await exited).toEqual([1, null]);
  expect(existsSync(dirname(address))).toBe(false);
});

test.each([
  [{}, []],
  [{ TF_LOG: "WARN" }, ["a warning"]],
  [{ TF_LOG: "json" }, ["a detail", "a warning"]],
  [{ TF_LOG: "off", TF_LOG_PROVIDER: "debug" }, ["a detail", "a warning"]],
])("with %o it logs %o", (env, messages) => {
  const { stderr } = spawnSync(process.execPath, [plugin], { env, encoding: "utf8" });
  const lines = stderr.split("\n").filter((line) => line.startsWith("{"));
  expect(lines.map((line) => JSON.parse(line))).toMatchObject(
    messages.map((message) => ({ "@message": message, "@timestamp": expect.stringMatching(/\.\d{6}Z$/) })),
  );
});
