import type { ServerHttp2Stream } from "node:http2";
import { withoutMessage } from "../../cloud/http/secrets.ts";

/** Answers one encoded request with one encoded response. */
export type Method = (request: Uint8Array) => Uint8Array | Promise<Uint8Array>;

const STATUS = { ok: 0, unimplemented: 12, internal: 13 };
const HEADERS = { ":status": 200, "content-type": "application/grpc" };
/** Each message follows a compression flag and a 32-bit length. */
const PREFIX_BYTES = 5;

function succeed(stream: ServerHttp2Stream, message: Uint8Array): void {
  if (stream.closed || stream.destroyed) return;
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(message.length, 1);
  stream.respond(HEADERS, { waitForTrailers: true });
  stream.once("wantTrailers", () => stream.sendTrailers({ "grpc-status": STATUS.ok }));
  stream.end(Buffer.concat([prefix, message]));
}

function fail(stream: ServerHttp2Stream, status: number, message: string): void {
  if (stream.closed || stream.destroyed) return;
  const text = Buffer.from(message).toString(); // encodeURIComponent throws on a lone surrogate
  stream.respond(
    {
      ...HEADERS,
      "grpc-status": status,
      "grpc-message": encodeURIComponent(text),
    },
    { endStream: true },
  );
}

/** Serves one unary gRPC call. Without a method it answers "unimplemented", as engines expect of optional calls. */
export function answerCall(stream: ServerHttp2Stream, path: string, method: Method | undefined): void {
  stream.on("error", () => {}); // the engine cancelled the call, so nobody is left to tell
  if (!method) {
    fail(stream, STATUS.unimplemented, `Stackwright does not implement ${path}`);
    return;
  }
  const chunks: Buffer[] = [];
  stream.on("data", (chunk: Buffer) => chunks.push(chunk));
  stream.on("end", async () => {
    try {
      const frame = Buffer.concat(chunks);
      // A request cut short can still decode, into something that the engine never asked for.
      if (frame.readUInt32BE(1) !== frame.length - PREFIX_BYTES)
        return fail(stream, STATUS.internal, "The request is incomplete.");
      succeed(stream, await method(frame.subarray(PREFIX_BYTES)));
    } catch (error) {
      fail(stream, STATUS.internal, withoutMessage((error instanceof Error && error.stack) || ""));
    }
  });
}
