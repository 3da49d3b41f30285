import type { Readable } from "node:stream";
import type { Service } from "../services.ts";

/** An array repeats its key; `undefined` is left out. */
export type Query = Record<string, string | number | boolean | readonly string[] | undefined>;

export type ReplyHeaders = Record<string, string | undefined>;

export type Log = (level: "debug" | "warn", message: string) => void;

export interface ApiRequest {
  service: Service;
  /** Default: the configured region. */
  region?: string | undefined;
  method: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** Segments below the service's versioned base. Each is percent-encoded; "", "." and ".." are refused. */
  path: readonly string[];
  query?: Query | undefined;
  /** Sent as JSON. */
  body?: unknown;
  /** A streamed body, reopened per attempt. It has no time limit while bytes flow. */
  upload?: { open(): Readable; length?: number | undefined } | undefined;
  headers?: Record<string, string> | undefined;
  microversion?: string | undefined;
  /** The project in whose name Designate is asked. Any but the token's own takes an administrator. */
  actsFor?: string | undefined;
  /** The path is below the service's root rather than its versioned base (version discovery). */
  unversioned?: boolean | undefined;
  /** Whether it changes anything, where its method does not tell. */
  writes?: boolean | undefined;
  /** It writes only a stack's lock, so it does not wait for `beforeWrite`, and leaves cached reads valid. */
  isLock?: boolean | undefined;
  /** May be resent when the outcome is unknown. Default: true except for POST. */
  repeatable?: boolean | undefined;
  /** The request is valid only at this moment, so even a transient refusal is not retried. */
  perishable?: boolean | undefined;
  /** The operation goes on without it, so the end of its own time must not fail other requests to the service. */
  dispensable?: boolean | undefined;
  /** It is sent without the login's token. */
  anonymous?: boolean | undefined;
  /** Ends back-off waits, reads and uploads, and stops new attempts. A JSON write in flight gets 30 s to finish. */
  signal?: AbortSignal | undefined;
  /** Epoch milliseconds until which transient failures are retried. Default: five minutes from now. */
  deadline?: number | undefined;
}

export interface ApiReply {
  status: number;
  /** By lower-case name. */
  headers: ReplyHeaders;
  /** Parsed JSON; `undefined` if empty; a Buffer if the request's `accept` header asked for another type. */
  body: unknown;
  requestId: string | undefined;
}

export interface DownloadOptions {
  signal?: AbortSignal | undefined;
  headers?: Record<string, string> | undefined;
}

export interface Download {
  status: number;
  headers: ReplyHeaders;
  body: Readable;
}
