// Launching the provider is most of what an engine command costs, so sandbox scenarios attach to one in this process.
import { once } from "node:events";
import { createServer } from "node:http2";
import type { ConnectionOptions } from "../../src/cloud/connection.ts";
import { encodeProviderSchema, schemaVariables } from "../../src/provider/schema.ts";
import { Provider } from "../../src/provider/service.ts";
import { answerCall } from "../../src/provider/wire/grpc.ts";
import { methodsByPath } from "../../src/provider/wire/protocol.ts";

const schema = encodeProviderSchema();

export type MakeProvider = (options: ConnectionOptions) => Provider;

const plain: MakeProvider = (options) => new Provider(options);

/** Serves one engine command. Each connection stands for a launch, and gets a provider of its own. */
export async function warmProvider(source: string, env: NodeJS.ProcessEnv, cwd: string, make = plain) {
  const server = createServer().listen(0, "127.0.0.1");
  server.on("session", (session) => {
    const provider = make({ env, cwd, backoffMs: 10 });
    if (!schemaVariables().some((name) => env[name])) provider.getProviderSchema = () => schema;
    const methods = methodsByPath(provider);
    session.on("stream", (stream, { ":path": path = "" }) => answerCall(stream, path, methods.get(path)));
  });
  await once(server, "listening");
  const Addr = { Network: "tcp", String: `127.0.0.1:${server.address().port}` };
  const running = { Protocol: "grpc", ProtocolVersion: 6, Pid: process.pid, Test: true, Addr };
  return { env: { TF_REATTACH_PROVIDERS: JSON.stringify({ [source]: running }) }, close: () => server.close() };
}
