export interface LoggedRequest {
  /** The catalog type, such as "identity", "network" or "compute". */
  service: string;
  region: string | undefined;
  method: string;
  /** Below the service's mount point and without the query: "/v2.0/ports", "/v3/auth/tokens". */
  path: string;
  query: URLSearchParams;
  /** Names are in lower case. */
  headers: Record<string, string>;
  /** The parsed JSON, if there was any. */
  body: unknown;
  /** What the client was sent; 0 while it waits, or if the connection was reset. */
  status: number;
  /** The service performed it with success, whatever the client was sent. */
  accepted: boolean;
}

const KEPT = 20_000;

export function record(log: LoggedRequest[], request: LoggedRequest): void {
  // Dropping a tenth at a time keeps the cost per request constant.
  if (log.push(request) > KEPT) log.splice(0, KEPT / 10);
}
