import { isOn } from "../core/checks.ts";
import { ApiError, notModelled } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { reply } from "./headers.ts";
import { LIMITS } from "./limits.ts";
import { type Call, compareNames, type HeaderMap } from "./state.ts";

export type Listed = Json & { name: string };

/** `entries` are in the order of their names. */
function select({ query }: Call, entries: Listed[]): Listed[] {
  const [prefix, delimiter] = [query.get("prefix") ?? "", query.get("delimiter")];
  const [marker, end] = [query.get("marker"), query.get("end_marker")];
  const most = LIMITS.container_listing_limit;
  const limit = /^\d+$/.test(query.get("limit") ?? "") ? Number(query.get("limit")) : most;
  if (limit > most) throw new ApiError(412, "PreconditionFailed", `Maximum limit is ${most}`);
  const direction = isOn(query.get("reverse") ?? "") ? -1 : 1;
  const isBefore = (a: string, b: string): boolean => compareNames(a, b) * direction < 0;
  const folders = new Set([marker]);
  return (direction < 0 ? entries.toReversed() : entries)
    .filter(
      ({ name }) => name.startsWith(prefix) && (!marker || isBefore(marker, name)) && (!end || isBefore(name, end)),
    )
    .flatMap((entry): Listed[] => {
      const at = delimiter ? entry.name.indexOf(delimiter, prefix.length) : -1;
      if (!delimiter || at < 0) return [entry];
      const subdir = entry.name.slice(0, at + delimiter.length);
      if (folders.has(subdir)) return [];
      folders.add(subdir);
      return [{ name: subdir, subdir }];
    })
    .slice(0, limit);
}

/** Answers GET or HEAD of an account or a container. */
export function listing(call: Call, headers: HeaderMap, entries: Listed[]): Response {
  if (call.method === "HEAD") return reply(204, headers);
  const format = call.query.get("format") ?? /json|xml/.exec(call.headers.accept ?? "")?.[0];
  if (format === "xml") throw notModelled("A listing in XML");
  const page = select(call, entries);
  if (format === "json") {
    const shown = page.map((entry) => (entry.subdir ? { subdir: entry.subdir } : entry));
    return Response.json(shown, { headers: { ...headers, "content-type": "application/json; charset=utf-8" } });
  }
  if (page.length === 0) return reply(204, headers);
  const lines = page.map(({ name }) => `${name}\n`).join("");
  return new Response(lines, { headers: { ...headers, "content-type": "text/plain; charset=utf-8" } });
}
