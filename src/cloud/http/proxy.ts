import { BlockList, isIP } from "node:net";
import { CloudError } from "../errors.ts";

function variable(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return [name, name.toUpperCase()].find((spelling) => env[spelling]?.trim());
}

function bareHost(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

function inRange(host: string, range: string): boolean {
  const [address = "", bits] = range.split("/");
  const version = isIP(address);
  const width = version === 6 ? 128 : 32;
  const prefix = bits === undefined ? width : Number.parseInt(bits, 10);
  if (!version || version !== isIP(host) || !(prefix >= 0 && prefix <= width)) return false;
  const family = version === 6 ? "ipv6" : "ipv4";
  const list = new BlockList();
  list.addSubnet(address, prefix, family);
  return list.check(host, family);
}

function isLoopback(url: URL): boolean {
  const host = bareHost(url);
  return host === "localhost" || inRange(host, "127.0.0.0/8") || inRange(host, "::1");
}

/** An entry is `*`, a domain (with its subdomains), an address or a CIDR range, with an optional port. */
function exempts(entry: string, url: URL): boolean {
  const host = bareHost(url);
  if (entry === "*" || inRange(host, entry)) return true;
  const [, name = entry, port] = /^(.*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const domain = name.replace(/^\*?\.|^\[|\]$/g, "");
  return domain !== "" && (host === domain || host.endsWith(`.${domain}`));
}

/** The proxy that the environment prescribes for a URL. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const name = variable(env, `${url.protocol.slice(0, -1)}_proxy`) ?? variable(env, "all_proxy");
  if (!name) return undefined;
  const exempt = (env[variable(env, "no_proxy") ?? "no_proxy"] ?? "").toLowerCase().split(/[\s,]+/);
  if (exempt.some((entry) => exempts(entry, url))) return undefined;
  const value = (env[name] ?? "").trim().replace(/^socks5h:/, "socks5:");
  const address = value.includes("://") ? value : `http://${value}`;
  const proxy = URL.canParse(address) && /^(https?|socks5):/i.test(address) ? new URL(address) : undefined;
  // A proxy on another machine cannot reach this machine's loopback.
  if (isLoopback(url) && !(proxy && isLoopback(proxy))) return undefined;
  if (!proxy) throw new CloudError(`Expected an http://, https:// or socks5:// URL in ${name}.`);
  return proxy;
}
