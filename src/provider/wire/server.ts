import { createSecureServer } from "node:http2";
import { devNull } from "node:os";
import { createIdentity } from "./certificate.ts";
import { answerCall } from "./grpc.ts";
import { listen } from "./listen.ts";
import { methodsByPath, type ProviderService, SHUTDOWN_PATH } from "./protocol.ts";

const MAGIC_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

/** An engine quotes the first line of standard output, and hides standard error. */
function refuse(message: string): never {
  process.stdout.write(`${message}\n`);
  process.exit(1);
}

/** Ignores signals, and exits when the engine has died. */
function exitOnlyWithEngine(): void {
  // A signal to the process group must not lose the id of an object being created. The engine sends StopProvider.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
  // A write to standard output fails once the engine has died; until then, the engine discards it. Other signs are
  // unreliable: gRPC closes idle connections, and the parent process may be a version manager's shim for `node`.
  setInterval(() => process.stdout.write("\n"), 1000).unref();
  for (const pipe of [process.stdout, process.stderr]) pipe.on("error", () => process.exit(1));
}

/**
 * The first TLS context makes Node parse its default certificate authorities, which this server never uses. The executable passes
 * `--use-openssl-ca`, so naming an empty file skips that work.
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
  exitOnlyWithEngine();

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
    if (path === SHUTDOWN_PATH) stream.session?.on("close", () => process.exit(0));
    answerCall(stream, path, methods.get(path));
  });
  const address = await listen(server);
  process.stdout.write(`1|6|${address}|grpc|${der.toString("base64").replaceAll("=", "")}\n`);
}
