import { fault, invalid } from "./errors.ts";
import type { Context, Row } from "./state.ts";

const PROXIES = ["PROXY", "PROXYV2"];

/** For each protocol of a listener, those of the pools that it can send to. */
export const POOL_PROTOCOLS: Record<string, string[]> = {
  TCP: ["HTTP", "HTTPS", "TCP", ...PROXIES],
  HTTP: ["HTTP", ...PROXIES],
  HTTPS: ["HTTPS", "TCP", ...PROXIES],
  TERMINATED_HTTPS: ["HTTP", ...PROXIES],
  UDP: ["UDP"],
  SCTP: ["SCTP"],
  PROMETHEUS: [],
};

export function transport(protocol: unknown): string {
  return protocol === "UDP" || protocol === "SCTP" ? protocol : "TCP";
}

export function checkProtocols(listener: unknown, pool: unknown): void {
  if (POOL_PROTOCOLS[String(listener)]?.includes(String(pool))) return;
  throw invalid(`The pool protocol '${pool}' is invalid while the listener protocol is '${listener}'.`);
}

export function checkPool({ db }: Context, id: unknown, root: Row["root"], listenerProtocol: unknown): void {
  const pool = db.find("pools", id);
  if (pool.root !== root) throw fault(404, `Pool ${id} not found.`);
  checkProtocols(listenerProtocol, pool.protocol);
}
