// The server side of gRPC on an HTTP/2 stream, for unary calls and server streams:
// 1. Read the call's one request.
// 2. Send each response as a length-prefixed message.
// 3. End with a status: in the trailers, or in the headers if no message was sent.
import { once } from "node:events";
import type { ServerHttp2Stream } from "node:http2";
import { withoutMessage } from "../../cloud/http/secrets.ts";

/** A handler that takes and gives encoded messages. A stream's `signal` aborts when the client cancels or leaves. */
export type Method =
  | { kind: "unary"; handle(request: Uint8Array): Promise<Uint8Array> }
  | { kind: "stream"; handle(request: Uint8Array, signal: AbortSignal): AsyncIterable<Uint8Array> };

const STATUS = { ok: 0, unimplemented: 12, internal: 13 };
const HEADERS = { ":status": 200, "content-type": "application/grpc" };
/** Each message follows a compression flag and a 32-bit length. */
const PREFIX_BYTES = 5;

const isClosed = (stream: ServerHttp2Stream): boolean => stream.closed || stream.destroyed;

/** Returns false if the client has not yet read enough of the earlier messages. */
function send(stream: ServerHttp2Stream, message: Uint8Array): boolean {
  if (!stream.headersSent) stream.respond(HEADERS, { waitForTrailers: true });
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(message.length, 1);
  return stream.write(Buffer.concat([prefix, message]));
}

/** Takes the next message only when there is room for it. Leaving the loop early runs the handler's `finally`. */
async function sendAll(
  stream: ServerHttp2Stream,
  produce: (signal: AbortSignal) => AsyncIterable<Uint8Array>,
): Promise<void> {
  if (isClosed(stream)) return;
  const cancellation = new AbortController();
  const { signal } = cancellation;
  stream.once("close", () => cancellation.abort());
  for await (const message of produce(signal)) {
    if (isClosed(stream)) return;
    if (!send(stream, message)) await once(stream, "drain", { signal });
  }
}

function finish(stream: ServerHttp2Stream, status: number, error?: string): void {
  if (isClosed(stream)) return;
  const trailers: Record<string, number | string> = { "grpc-status": status };
  // The Buffer replaces a lone surrogate, on which encodeURIComponent would throw.
  if (error !== undefined) trailers["grpc-message"] = encodeURIComponent(Buffer.from(error).toString());
  if (stream.headersSent) stream.once("wantTrailers", () => stream.sendTrailers(trailers)).end();
  else stream.respond({ ...HEADERS, ...trailers }, { endStream: true });
}

async function respond(stream: ServerHttp2Stream, method: Method, request: Uint8Array): Promise<void> {
  if (method.kind === "stream") return sendAll(stream, (signal) => method.handle(request, signal));
  const response = await method.handle(request);
  if (!isClosed(stream)) send(stream, response);
}

/** Serves one gRPC call. Without a method it answers "unimplemented", as engines expect of optional calls. */
export function answerCall(stream: ServerHttp2Stream, path: string, method: Method | undefined): void {
  stream.on("error", () => {}); // the engine cancelled the call, so nobody is left to tell
  if (!method) {
    finish(stream, STATUS.unimplemented, `Stackwright does not implement ${path}`);
    return;
  }
  const chunks: Buffer[] = [];
  stream.on("data", (chunk: Buffer) => chunks.push(chunk));
  stream.on("end", async () => {
    try {
      const frame = Buffer.concat(chunks);
      // A request cut short can still decode, into something that the engine never asked for.
      if (frame.readUInt32BE(1) !== frame.length - PREFIX_BYTES)
        return finish(stream, STATUS.internal, "The request is incomplete.");
      await respond(stream, method, frame.subarray(PREFIX_BYTES));
      finish(stream, STATUS.ok);
    } catch (error) {
      finish(stream, STATUS.internal, withoutMessage((error instanceof Error && error.stack) || ""));
    }
  });
}
