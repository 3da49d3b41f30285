// A GET as data, so that two can be compared, and one can be stored and sent by a later run.
import * as v from "valibot";
import type { Call } from "../rest/client.ts";
import { SERVICES, type Service } from "../services.ts";

const texts = v.array(v.string());

export const readShape = v.object({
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
  const { method, service, path, query, microversion, actsFor, ...rest } = call;
  const isPlain = method === "GET" && Object.values(rest).every((each) => each === undefined);
  return isPlain ? { region, service, path, query, microversion, actsFor } : undefined;
}

/** Equal for reads that differ at most in their query. */
export const placeOf = ({ region, service, path, microversion, actsFor }: Read): string =>
  JSON.stringify([region, service, path, microversion, actsFor]);

export const keyOf = (read: Read): string => placeOf(read) + JSON.stringify(read.query ?? {});
