import { createSecureServer } from "node:http2";
import { devNull } from "node:os";
import { createIdentity } from "./certificate.ts";
import * as wire from "./generated/tfplugin6.ts";
import { answerCall, type Method } from "./grpc.ts";
import { listen } from "./listen.ts";

/** The calls of plugin protocol 6 that the provider answers. */
export interface ProviderService {
  getMetadata(): Promise<wire.GetMetadata_Response>;
  /** The response, already encoded. */
  getProviderSchema(): Uint8Array | Promise<Uint8Array>;
  validateProviderConfig(request: wire.ValidateProviderConfig_Request): Promise<wire.ValidateProviderConfig_Response>;
  validateResourceConfig(request: wire.ValidateResourceConfig_Request): Promise<wire.ValidateResourceConfig_Response>;
  validateDataResourceConfig(
    request: wire.ValidateDataResourceConfig_Request,
  ): Promise<wire.ValidateDataResourceConfig_Response>;
  upgradeResourceState(request: wire.UpgradeResourceState_Request): Promise<wire.UpgradeResourceState_Response>;
  moveResourceState(request: wire.MoveResourceState_Request): Promise<wire.MoveResourceState_Response>;
  configureProvider(request: wire.ConfigureProvider_Request): Promise<wire.ConfigureProvider_Response>;
  readResource(request: wire.ReadResource_Request): Promise<wire.ReadResource_Response>;
  planResourceChange(request: wire.PlanResourceChange_Request): Promise<wire.PlanResourceChange_Response>;
  applyResourceChange(request: wire.ApplyResourceChange_Request): Promise<wire.ApplyResourceChange_Response>;
  importResourceState(request: wire.ImportResourceState_Request): Promise<wire.ImportResourceState_Response>;
  readDataSource(request: wire.ReadDataSource_Request): Promise<wire.ReadDataSource_Response>;
  validateEphemeralResourceConfig(
    request: wire.ValidateEphemeralResourceConfig_Request,
  ): Promise<wire.ValidateEphemeralResourceConfig_Response>;
  openEphemeralResource(request: wire.OpenEphemeralResource_Request): Promise<wire.OpenEphemeralResource_Response>;
  stopProvider(): Promise<wire.StopProvider_Response>;
}

const MAGIC_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const SHUTDOWN = "/plugin.GRPCController/Shutdown";
const NOTHING = new Uint8Array();
const IGNORED = { decode: (): void => {} };

function unary<Request, Response>(
  request: { decode(bytes: Uint8Array): Request },
  response: { encode(message: Response): { finish(): Uint8Array } },
  handle: (request: Request) => Promise<Response>,
): Method {
  return async (bytes) => response.encode(await handle(request.decode(bytes))).finish();
}

export function methodsByPath(service: ProviderService): Map<string, Method> {
  const methods: Record<string, Method> = {
    GetMetadata: unary(IGNORED, wire.GetMetadata_Response, () => service.getMetadata()),
    GetProviderSchema: () => service.getProviderSchema(),
    ValidateProviderConfig: unary(wire.ValidateProviderConfig_Request, wire.ValidateProviderConfig_Response, (r) =>
      service.validateProviderConfig(r),
    ),
    ValidateResourceConfig: unary(wire.ValidateResourceConfig_Request, wire.ValidateResourceConfig_Response, (r) =>
      service.validateResourceConfig(r),
    ),
    ValidateDataResourceConfig: unary(
      wire.ValidateDataResourceConfig_Request,
      wire.ValidateDataResourceConfig_Response,
      (r) => service.validateDataResourceConfig(r),
    ),
    UpgradeResourceState: unary(wire.UpgradeResourceState_Request, wire.UpgradeResourceState_Response, (r) =>
      service.upgradeResourceState(r),
    ),
    MoveResourceState: unary(wire.MoveResourceState_Request, wire.MoveResourceState_Response, (r) =>
      service.moveResourceState(r),
    ),
    ConfigureProvider: unary(wire.ConfigureProvider_Request, wire.ConfigureProvider_Response, (r) =>
      service.configureProvider(r),
    ),
    ReadResource: unary(wire.ReadResource_Request, wire.ReadResource_Response, (r) => service.readResource(r)),
    PlanResourceChange: unary(wire.PlanResourceChange_Request, wire.PlanResourceChange_Response, (r) =>
      service.planResourceChange(r),
    ),
    ApplyResourceChange: unary(wire.ApplyResourceChange_Request, wire.ApplyResourceChange_Response, (r) =>
      service.applyResourceChange(r),
    ),
    ImportResourceState: unary(wire.ImportResourceState_Request, wire.ImportResourceState_Response, (r) =>
      service.importResourceState(r),
    ),
    ReadDataSource: unary(wire.ReadDataSource_Request, wire.ReadDataSource_Response, (r) => service.readDataSource(r)),
    ValidateEphemeralResourceConfig: unary(
      wire.ValidateEphemeralResourceConfig_Request,
      wire.ValidateEphemeralResourceConfig_Response,
      (r) => service.validateEphemeralResourceConfig(r),
    ),
    OpenEphemeralResource: unary(wire.OpenEphemeralResource_Request, wire.OpenEphemeralResource_Response, (r) =>
      service.openEphemeralResource(r),
    ),
    // No ephemeral resource holds anything open.
    CloseEphemeralResource: () => NOTHING,
    StopProvider: unary(IGNORED, wire.StopProvider_Response, () => service.stopProvider()),
  };
  const paths = new Map(Object.entries(methods).map(([name, method]) => [`/tfplugin6.Provider/${name}`, method]));
  return paths.set(SHUTDOWN, () => NOTHING);
}

/** An engine quotes the first line of standard output, and hides standard error. */
function refuse(message: string): never {
  process.stdout.write(`${message}\n`);
  process.exit(1);
}

/** Ties this process's life to the engine's, and to nothing else. */
function liveAsLongAsTheEngine(): void {
  // A signal to the process group must not lose the id of an object being created. The engine sends StopProvider.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
  // The engine discards what follows the handshake, and the pipe breaks when it dies. A closed connection proves
  // nothing, since gRPC drops idle ones; nor does the parent's id, when `node` is a version manager's shim.
  setInterval(() => process.stdout.write("\n"), 1000).unref();
  for (const pipe of [process.stdout, process.stderr]) pipe.on("error", () => process.exit(1));
}

/**
 * The first TLS context makes Node parse its default authorities, which none of ours trusts. The executable passes
 * `--use-openssl-ca`, under which an empty file can stand in for them.
 */
function withoutDefaultAuthorities<T>(create: () => T): T {
  const named = process.env.SSL_CERT_FILE;
  process.env.SSL_CERT_FILE = devNull;
  const created = create();
  if (named === undefined) delete process.env.SSL_CERT_FILE;
  else process.env.SSL_CERT_FILE = named;
  return created;
}

/** Serves the engine that started this process. Resolves after the handshake; the process exits when the engine is done. */
export async function serve(service: ProviderService): Promise<void> {
  if (process.env.TF_PLUGIN_MAGIC_COOKIE !== MAGIC_COOKIE) {
    refuse(
      "This is Stackwright's OpenStack provider, a plugin that OpenTofu or Terraform starts.\n" +
        "To use it, run: stackwright exec -- tofu plan",
    );
  }
  const engineCertificate = process.env.PLUGIN_CLIENT_CERT;
  if (!engineCertificate) refuse("Stackwright's provider needs mutual TLS. Unset TF_DISABLE_PLUGIN_TLS.");
  liveAsLongAsTheEngine();

  const { key, cert, der } = createIdentity();
  const methods = methodsByPath(service);
  const server = withoutDefaultAuthorities(() =>
    createSecureServer({
      key,
      cert,
      ca: engineCertificate,
      requestCert: true,
      rejectUnauthorized: true,
      maxSessionMemory: 1024, // in MB; past the default of 10, large values make Node refuse calls
    }),
  );
  server.on("stream", (stream, { ":path": path = "" }) => {
    // Exiting before the connection closes would lose the reply.
    if (path === SHUTDOWN) stream.session?.on("close", () => process.exit(0));
    answerCall(stream, path, methods.get(path));
  });
  const address = await listen(server);
  process.stdout.write(`1|6|${address}|grpc|${der.toString("base64").replaceAll("=", "")}\n`);
}
