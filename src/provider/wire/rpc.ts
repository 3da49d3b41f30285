// Derives a service's type and its gRPC methods from a table of RPCs.
import type { Method } from "./grpc.ts";

interface Decoder<Message> {
  decode(bytes: Uint8Array): Message;
}

interface Encoder<Message> {
  encode(message: Message): { finish(): Uint8Array };
}

interface Rpc<Handler> {
  /** The gRPC method that decodes the request, calls the handler and encodes what it gives. */
  bind(handler: Handler): Method;
  /** A handler that first waits for the real one. */
  defer(load: () => Promise<Handler>): Handler;
}

type UnaryHandler<Request, Response> = (request: Request) => Response | Promise<Response>;
type StreamHandler<Request, Response> = (request: Request, signal: AbortSignal) => AsyncIterable<Response>;

/** RPCs by their name in the protocol, with its first letter in lower case. */
type RpcTable = Readonly<Record<string, Rpc<unknown>>>;

/** One handler for each RPC of a table. */
export type ServiceOf<Table> = { [Name in keyof Table]: Table[Name] extends Rpc<infer Handler> ? Handler : never };

/** For a request whose fields are ignored, or a response that has none. */
export const EMPTY: Decoder<void> & Encoder<void> = {
  decode: () => {},
  encode: () => ({ finish: () => new Uint8Array() }),
};

/** For a response that the handler has already encoded. */
export const ENCODED: Encoder<Uint8Array> = { encode: (bytes) => ({ finish: () => bytes }) };

/** An RPC with one response. */
export function unary<Request, Response>(
  request: Decoder<Request>,
  response: Encoder<Response>,
): Rpc<UnaryHandler<Request, Response>> {
  return {
    bind: (handler) => ({
      kind: "unary",
      handle: async (bytes) => response.encode(await handler(request.decode(bytes))).finish(),
    }),
    defer: (load) => async (message) => (await load())(message),
  };
}

/** An RPC with any number of responses. Its handler is usually an async generator. */
export function serverStream<Request, Response>(
  request: Decoder<Request>,
  response: Encoder<Response>,
): Rpc<StreamHandler<Request, Response>> {
  return {
    bind: (handler) => ({
      kind: "stream",
      async *handle(bytes, signal) {
        for await (const message of handler(request.decode(bytes), signal)) yield response.encode(message).finish();
      },
    }),
    defer: (load) =>
      async function* (message, signal) {
        yield* (await load())(message, signal);
      },
  };
}

/** Bound to the service, which may be an instance of a class. */
function handlerOf(service: object, name: string): unknown {
  return (...args: unknown[]): unknown => Reflect.apply(Reflect.get(service, name), service, args);
}

/** The service's methods by request path. `serviceName` includes the package, as in `tfplugin6.Provider`. */
export function bindService<Table extends RpcTable>(
  serviceName: string,
  table: Table,
  service: ServiceOf<Table>,
): [path: string, method: Method][] {
  return Object.entries(table).map(([name, rpc]) => [
    `/${serviceName}/${name.charAt(0).toUpperCase()}${name.slice(1)}`,
    rpc.bind(handlerOf(service, name)),
  ]);
}

/** A service that passes each call on to the one that `load` gives. `load` runs once, at the first call. */
export function lazyService<Table extends RpcTable>(
  table: Table,
  load: () => Promise<ServiceOf<Table>>,
): ServiceOf<Table> {
  let loaded: Promise<ServiceOf<Table>> | undefined;
  const handlers = Object.entries(table).map(([name, rpc]) => [
    name,
    rpc.defer(async () => {
      loaded ??= load();
      return handlerOf(await loaded, name);
    }),
  ]);
  return Object.fromEntries(handlers);
}
