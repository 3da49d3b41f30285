// Swift keeps what it knows of an account, a container or an object in headers.
import { unescape as percentDecode } from "node:querystring";
import { LIMITS } from "./limits.ts";
import { badRequest, type HeaderMap } from "./state.ts";

type Level = "account" | "container" | "object";

export function pick(headers: HeaderMap, keeps: (name: string, value: string) => boolean): HeaderMap {
  return Object.fromEntries(Object.entries(headers).filter(([name, value]) => keeps(name, value)));
}

export const textOf = (header: string): string => Buffer.from(header, "latin1").toString();

/** Splits the `container/name` of a header. */
export function pathIn(header: string): [container: string, name: string] {
  const [container = "", ...rest] = percentDecode(textOf(header)).replace(/^\//, "").split("/");
  return [container, rest.join("/")];
}

function checkMetadata(prefix: string, headers: HeaderMap): void {
  const pairs = Object.entries(pick(headers, (name) => name.startsWith(prefix)));
  let size = 0;
  for (const [name, value] of pairs) {
    const { length } = name.slice(prefix.length);
    if (length === 0) throw badRequest("Metadata name cannot be empty");
    if (length > LIMITS.max_meta_name_length) throw badRequest(`Metadata name too long: ${name}`);
    if (value.length > LIMITS.max_meta_value_length)
      throw badRequest(`Metadata value longer than ${LIMITS.max_meta_value_length}: ${name}`);
    size += length + value.length;
  }
  if (pairs.length > LIMITS.max_meta_count) throw badRequest(`Too many metadata items; max ${LIMITS.max_meta_count}`);
  if (size > LIMITS.max_meta_overall_size)
    throw badRequest(`Total metadata too large; max ${LIMITS.max_meta_overall_size}`);
}

/** Applies a request's metadata and the named settings. An empty value, or `x-remove-` before a name, removes it. */
export function merged(level: Level, had: HeaderMap, sent: HeaderMap, settings: readonly string[] = []): HeaderMap {
  const prefix = `x-${level}-meta-`;
  const removals = Object.keys(sent).flatMap((name) =>
    name.startsWith("x-remove-") ? [[`x-${name.slice(9)}`, ""]] : [],
  );
  const changes = pick(
    { ...Object.fromEntries(removals), ...sent },
    (name) => name.startsWith(prefix) || settings.includes(name),
  );
  const headers = pick({ ...had, ...changes }, (_, value) => value !== "");
  checkMetadata(prefix, headers);
  return headers;
}

export function checkNameLength(level: "container" | "object", name: string): void {
  const [length, limit] = [Buffer.byteLength(name), LIMITS[`max_${level}_name_length`]];
  if (length > limit) throw badRequest(`The ${level} name length of ${length} is longer than ${limit}`);
}

/** Seconds with five decimals, which are also a version's id. */
export const timestamp = (time: string): string => (Date.parse(time) / 1000).toFixed(5);

export function timeHeaders(time: string): HeaderMap {
  const roundedUp = new Date(Math.ceil(Date.parse(time) / 1000) * 1000);
  return { "x-timestamp": timestamp(time), "last-modified": roundedUp.toUTCString() };
}

export const listedTime = (time: string): string => time.replace("Z", "000");

export const reply = (status: number, headers: HeaderMap = {}): Response => new Response(null, { status, headers });
