import { isDeepStrictEqual } from "node:util";
import type { Spec } from "../../src/schema/spec.ts";
import { isRecord } from "../../src/schema/values.ts";
import type { Json } from "../support/http.ts";

interface Unlike {
  /** Without positions: `network.port`. */
  path: string;
  peer: Json;
  ours: Json;
}

const textOf = (value: Json): string =>
  JSON.stringify(value, (_, each) => (isRecord(each) ? Object.entries(each).sort() : each));

function memberOf(spec: Spec | undefined, name: string): Spec | undefined {
  return spec?.shape.kind === "object" ? spec.shape.fields[name]?.spec : elementOf(spec);
}

const elementOf = (spec: Spec | undefined): Spec | undefined =>
  spec && "of" in spec.shape ? spec.shape.of : undefined;

/** Where two values part. Only a field that is a list has an order, and null is not "". */
export function unlike(peer: Json, ours: Json, spec?: Spec, path = ""): Unlike[] {
  if (isRecord(peer) && isRecord(ours)) {
    // Attributes that only we have are the schema test's matter.
    return Object.keys(spec?.shape.kind === "object" ? peer : { ...peer, ...ours }).flatMap((name) =>
      unlike(peer[name] ?? null, ours[name] ?? null, memberOf(spec, name), path ? `${path}.${name}` : name),
    );
  }
  if (Array.isArray(peer) && Array.isArray(ours) && peer.length === ours.length) {
    const sorted = (list: Json[]): Json[] => list.toSorted((a, b) => textOf(a).localeCompare(textOf(b)));
    const [left, right] = spec?.shape.kind === "list" ? [peer, ours] : [sorted(peer), sorted(ours)];
    return left.flatMap((each, index) => unlike(each, right[index], elementOf(spec), path));
  }
  return isDeepStrictEqual(peer, ours) ? [] : [{ path, peer, ours }];
}
