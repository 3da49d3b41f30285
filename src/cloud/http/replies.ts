import { STATUS_CODES } from "node:http";
import { CloudError } from "../errors.ts";
import { parseJson } from "../json.ts";
import type { Service } from "../services.ts";
import type { ApiReply, Download, ReplyHeaders } from "./messages.ts";
import { NetworkError } from "./transport.ts";

const MAX_REPLY_MIB = 128;
const MAX_REPLY_BYTES = MAX_REPLY_MIB * 1024 * 1024;

export interface WholeReply {
  status: number;
  headers: ReplyHeaders;
  bytes: Buffer;
  requestId: string | undefined;
}

export class OversizedReplyError extends CloudError {
  constructor() {
    super(`the reply is larger than the limit of ${MAX_REPLY_MIB} MiB`);
  }
}

export function statusText(status: number): string {
  return `${status} ${STATUS_CODES[status] ?? ""}`.trim();
}

export async function readWhole({ status, headers, body }: Download, method: string): Promise<WholeReply> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    if (method !== "HEAD" && Number(headers["content-length"]) > MAX_REPLY_BYTES) throw new OversizedReplyError();
    for await (const chunk of body as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_REPLY_BYTES) throw new OversizedReplyError();
      chunks.push(chunk);
    }
  } catch (error) {
    body.destroy();
    // Barbican announces a body for some 204s, which can have none.
    if (status !== 204) throw error instanceof OversizedReplyError ? error : new NetworkError(error, true);
  }
  const requestId = headers["x-openstack-request-id"] ?? headers["x-compute-request-id"] ?? headers["x-trans-id"];
  return { status, headers, bytes: Buffer.concat(chunks), requestId };
}

/** A success as callers see it, or `undefined` if it is not the JSON that was asked for. */
export function decodeSuccess(
  { bytes, ...reply }: WholeReply,
  request: { service: Service; method: string; accept: string },
): ApiReply | undefined {
  if (!request.accept.includes("json")) return { ...reply, body: bytes };
  const text = new TextDecoder().decode(bytes);
  const json = parseJson(text);
  if (json !== undefined) return { ...reply, body: json };
  const isRead = request.method === "GET";
  const empty = text.trim() === "" && !(isRead && reply.status === 200);
  // Swift and some actions acknowledge a write with a line of prose.
  const prose = !isRead && !reply.headers["content-type"]?.includes("json");
  const isSwift = request.service === "object-store";
  // A proxy's own page would come with 200.
  const acknowledged = prose && (reply.requestId ? isSwift || reply.status === 202 : isSwift && reply.status !== 200);
  return empty || acknowledged ? { ...reply, body: undefined } : undefined;
}
