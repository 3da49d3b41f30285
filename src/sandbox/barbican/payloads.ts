import { ApiError } from "../core/errors.ts";
import { badRequest, notFound, type Secret } from "./state.ts";

export const MAX_PAYLOAD_BYTES = 20_000;
export const BINARY = "application/octet-stream";
const TEXT = /^text\/plain(; ?charset=utf-8)?$/i;
const BINARY_TYPES = [BINARY, "application/pkcs8"];

export const isPayloadType = (type: string): boolean => TEXT.test(type) || BINARY_TYPES.includes(type.toLowerCase());

export function payloadOf(given: Buffer, type: string, encoding: string | null | undefined): Secret["payload"] {
  if (given.length === 0) throw badRequest("If 'payload' specified, must be non empty");
  if (given.length > MAX_PAYLOAD_BYTES)
    throw new ApiError(413, "TooLarge", "Provided information too large to process");
  if (!isPayloadType(type))
    throw badRequest(`payload_content_type is not one of text/plain, ${BINARY_TYPES.join(", ")}`);
  if (TEXT.test(type)) {
    if (encoding) throw badRequest("payload_content_encoding must not be given for text/plain");
    return { type: "text/plain", data: given.toString("base64") };
  }
  if (encoding && encoding.toLowerCase() !== "base64")
    throw badRequest("payload_content_encoding is not one of base64");
  if (encoding && given.toString().replace(/[^A-Za-z0-9+/=]/g, "").length % 4 !== 0)
    throw badRequest("Invalid payload for payload_content_encoding");
  return {
    type: type.toLowerCase(),
    data: (encoding ? Buffer.from(given.toString(), "base64") : given).toString("base64"),
  };
}

export function payloadReply({ payload }: Secret, accept = "*/*"): Response {
  if (!payload) throw notFound("Not Found. Sorry but your secret has no payload.");
  const type = accept === "*/*" ? payload.type : accept;
  if (!isPayloadType(type))
    throw new ApiError(406, "NotAcceptable", "Secret payload retrieval issue seen - Wrong payload content-type.");
  return new Response(new Uint8Array(Buffer.from(payload.data, "base64")), { headers: { "content-type": type } });
}
