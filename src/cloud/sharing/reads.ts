// A read as data, so that two can be compared, and one can be stored and sent by a later run.
import * as v from "valibot";
import { isWrite } from "../connection.ts";
import type { Call } from "../rest/client.ts";
import { SERVICES, type Service } from "../services.ts";

const texts = v.array(v.string());

/** Any other header might hold a secret. */
const plainHeaders = v.optional(v.strictObject({ "x-newest": v.literal("true") }));

export const readShape = v.object({
  /** GET if absent. */
  method: v.optional(v.literal("HEAD")),
  headers: plainHeaders,
  region: v.optional(v.string()),
  service: v.picklist(Object.keys(SERVICES) as Service[]),
  path: v.pipe(texts, v.readonly()),
  query: v.optional(
    v.record(v.string(), v.optional(v.union([v.string(), v.number(), v.boolean(), v.pipe(texts, v.readonly())]))),
  ),
  microversion: v.optional(v.string()),
  actsFor: v.optional(v.string()),
});

export type Read = v.InferOutput<typeof readShape>;

/** `undefined` for a write, and for a read that says more than a `Read` can hold. */
export function readOf(region: string | undefined, call: Call): Read | undefined {
  const { method, headers, service, path, query, microversion, actsFor, ...rest } = call;
  if (isWrite(call) || !v.is(plainHeaders, headers) || Object.values(rest).some((each) => each !== undefined))
    return undefined;
  return {
    method: method === "HEAD" ? method : undefined,
    headers,
    region,
    service,
    path,
    query,
    microversion,
    actsFor,
  };
}

/** Equal for reads that differ at most in their query. */
export const keyWithoutQuery = ({ method, headers, region, service, path, microversion, actsFor }: Read): string =>
  JSON.stringify([method, headers, region, service, path, microversion, actsFor]);

export const keyOf = (read: Read): string => keyWithoutQuery(read) + JSON.stringify(read.query ?? {});
