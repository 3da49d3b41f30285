// What the records of each type must look like.
import { isIPv4, isIPv6 } from "node:net";
import { badRequest, invalidObject } from "./requests.ts";
import type { RecordSet } from "./state.ts";

type Check = (record: string) => boolean;

const like =
  (pattern: RegExp): Check =>
  (record) =>
    pattern.test(record);
const isHost = like(/^([\w-]{1,63}\.)+$/);
const isShort: Check = (word) => /^\d+$/.test(word) && Number(word) < 2 ** 16;
const words =
  (...checks: Check[]): Check =>
  (record) => {
    const given = record.split(" ");
    return given.length === checks.length && checks.every((check, at) => check(given[at] ?? ""));
  };
/** One word, or quoted strings, of up to 255 characters each. */
const isText = like(/^([^\s"]{1,255}|"(\\.|[^"\\]){0,255}"( +"(\\.|[^"\\]){0,255}")*)$/);

const CHECKS: Readonly<Record<string, Check>> = {
  A: isIPv4,
  AAAA: isIPv6,
  CAA: like(/^[01] (issue|issuewild|iodef) \S.*$/),
  CERT: like(/^\w+ \d+ \w+ \S.*$/),
  CNAME: isHost,
  MX: words(isShort, (host) => host === "." || isHost(host)),
  NAPTR: like(/^\d+ \d+ \S+ \S+ \S+ \S*\.$/),
  NS: isHost,
  PTR: isHost,
  SPF: isText,
  SRV: words(isShort, isShort, isShort, isHost),
  SSHFP: like(/^[0-4] [0-2] [0-9a-f]+$/i),
  TXT: isText,
};

export const TYPES = Object.keys(CHECKS);

export function checkRecords({ type, name, records }: RecordSet): void {
  const wrong = records.find((record) => !CHECKS[type]?.(record));
  if (wrong !== undefined) throw invalidObject(`'${wrong}' is not a valid ${type} record.`);
  if (type === "SRV" && !/^_[^.]+\._[^.]+\./.test(name)) throw invalidObject(`'${name}' is not a service's name.`);
  if (type === "CNAME" && records.length > 1) throw badRequest("CNAME recordsets may not have more than 1 record");
}
