// Who may make a request: the account's project, whoever a container's lists name, or the holder of a signed URL.
import { createHmac } from "node:crypto";
import { ApiError } from "../core/errors.ts";
import { pick, textOf } from "./headers.ts";
import { DIGESTS } from "./limits.ts";
import { badRequest, type Call, type HeaderMap } from "./state.ts";

const OWNERS_HEADERS = /^x-container-(read|write|sync-key|sync-to|meta-temp-url-key(-2)?)$/;
const DIGEST_BY_LENGTH: Readonly<Record<number, string>> = { 40: "sha1", 64: "sha256", 128: "sha512" };

const unauthorized = (): ApiError =>
  new ApiError(401, "Unauthorized", "This server could not verify that you are authorized to access the document.");

const isOwner = ({ caller, account }: Call): boolean =>
  Boolean(caller?.projectId) && account === `AUTH_${caller?.projectId}`;
const isSigned = ({ query }: Call): boolean => query.has("temp_url_sig");

/** An access list as Swift stores it. */
export function cleanAcl(header: string, acl: string): string {
  const entries = acl.split(",").flatMap((each) => each.trim() || []);
  const clean = (entry: string): string => {
    const [, kind, minus = "", host = ""] = /^(\.[^:]*?)\s*:\s*(-?)\s*(.*)$/.exec(entry) ?? [];
    if (!kind) return entry;
    if (![".r", ".ref", ".referer", ".referrer"].includes(kind))
      throw badRequest(`Unknown designator '${kind}' in ACL`);
    if (header.endsWith("write")) throw badRequest(`Referrers not allowed in write ACL: '${entry}'`);
    const domain = host === "*" ? host : host.replace(/^\*\s*/, "");
    if (!domain || domain === ".")
      throw badRequest(`No host/domain value after referrer designation in ACL: '${entry}'`);
    return `.r:${minus}${domain}`;
  };
  return entries.map(clean).join(",");
}

/** The last entry that matches decides. */
function allowsReferrer(entries: string[], referrer = ""): boolean {
  const host = URL.parse(referrer)?.hostname ?? "unknown";
  const last = entries.findLast((entry) => {
    const domain = /^\.r:-?(.+)/.exec(entry)?.[1];
    return domain === "*" || domain === host || (domain?.startsWith(".") && host.endsWith(domain));
  });
  return last !== undefined && !last.startsWith(".r:-");
}

function isListed({ db, account, container, object, method, caller, headers }: Call): boolean {
  const reads = method === "GET" || method === "HEAD";
  if (!reads && !object) return false;
  const entries =
    db.findContainer(account, container)?.headers[`x-container-${reads ? "read" : "write"}`]?.split(",") ?? [];
  const names = caller
    ? [caller.projectId, "*"].flatMap((project) => [`${project}:${caller.userId}`, `${project}:*`])
    : [];
  if (names.some((name) => entries.includes(name))) return true;
  return allowsReferrer(entries, headers.referer) && (object !== "" || entries.includes(".rlistings"));
}

function hasValidSignature({ db, account, container, object, method, query }: Call): boolean {
  const [signature, until] = [query.get("temp_url_sig") ?? "", query.get("temp_url_expires") ?? ""];
  const expires = /^\d+$/.test(until) ? Number(until) : Date.parse(until) / 1000;
  const [named, encoded] = signature.split(":");
  const digest = (encoded ? named : DIGEST_BY_LENGTH[signature.length]) ?? "";
  if (!object || !(expires * 1000 > Date.now()) || !DIGESTS.includes(digest)) return false;
  const given = encoded ? Buffer.from(encoded, "base64url").toString("hex") : signature;
  const held = { ...db.accounts.get(account)?.headers, ...db.findContainer(account, container)?.headers };
  const keys = Object.values(pick(held, (name) => /-meta-temp-url-key(-2)?$/.test(name)));
  const sign = (key: string, verb: string): string =>
    createHmac(digest, textOf(key)).update(`${verb}\n${expires}\n/v1/${account}/${container}/${object}`).digest("hex");
  const verbs = method === "HEAD" ? ["HEAD", "GET", "PUT", "POST"] : [method];
  return keys.some((key) => verbs.some((verb) => sign(key, verb) === given));
}

export function authorize(call: Call): void {
  if (isSigned(call)) {
    if (!hasValidSignature(call)) throw unauthorized();
  } else if (!isOwner(call) && !isListed(call)) {
    throw call.caller ? new ApiError(403, "Forbidden", "Access was denied to this resource.") : unauthorized();
  }
}

/** For another object that the request reads: the source of a copy, or a segment. */
export function authorizeRead(call: Call, container: string, object: string): void {
  if (!isSigned(call) || call.method === "PUT") authorize({ ...call, container, object, method: "GET" });
}

export function visibleHeaders(call: Call, headers: HeaderMap): HeaderMap {
  if (isSigned(call)) return pick(headers, (name) => !/^x-object-meta-(?!public-)/.test(name));
  return isOwner(call) ? headers : pick(headers, (name) => !OWNERS_HEADERS.test(name));
}
