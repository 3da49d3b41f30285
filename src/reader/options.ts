import { checkStackOptions, checkTypes, type Types } from "../converge/check-options.ts";
import type { StackOptions } from "../converge/options.ts";

export type ReaderOptions = Pick<StackOptions, "provider" | "env" | "cwd" | "backoffMs">;

export interface GetOptions {
  /** Ends the requests, and the call rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
}

const SCOPES = ["own", "usable", "visible"] as const;
export type Scope = (typeof SCOPES)[number];

export interface ListOptions extends GetOptions {
  /** Whose objects count: the project's `own`, also those shared with it (`usable`), or all that are `visible`. */
  readonly scope?: Scope | undefined;
}

const READER: Types<ReaderOptions> = { provider: "object", env: "object", cwd: "string", backoffMs: "number" };
const GET: Types<GetOptions> = { signal: "object" };
const LIST: Types<ListOptions> = { ...GET, scope: "string" };

export function checkReaderOptions(options: ReaderOptions): void {
  checkTypes(options, READER, "reader option");
  checkStackOptions(options);
}

export function checkReadOptions(options: ListOptions, call: "get" | "find" | "list"): void {
  // It has no keys of its own, so it would pass as no options.
  if (options instanceof AbortSignal) throw new TypeError("Pass the signal as { signal }.");
  checkTypes(options, call === "get" ? GET : LIST, `${call} option`);
  const { signal, scope } = options;
  if (signal !== undefined && !(signal instanceof AbortSignal)) throw new TypeError("signal must be an AbortSignal.");
  if (scope !== undefined && !SCOPES.includes(scope)) throw new TypeError(`scope must be one of ${SCOPES.join(", ")}.`);
}
