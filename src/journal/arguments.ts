// What the journal keeps of a resource's values: a hash of each, and nothing of those that may be secret.
import { createHash, createHmac } from "node:crypto";
import { fingerprint, isOrdered, isStated, membersOf } from "../schema/meaning.ts";
import type { Fields, Spec } from "../schema/spec.ts";
import { holdsUnknown, isUnknown, type Values } from "../schema/values.ts";
import type { Leaves } from "./format.ts";

/** In place of the hash of a value that only the apply will tell. */
const UNKNOWN_HASH = "?";

export const shortHash = (text: string): string => createHash("sha256").update(text).digest("base64url").slice(0, 11);

/** People also put secrets into user data, into maps such as metadata, and into the content of files. */
const mayBeSecret = (name: string, spec: Spec): boolean =>
  Boolean(spec.sensitive || spec.writeOnly || spec.stored) || spec.shape.kind === "map" || name === "content";

interface Parts {
  readonly leaves: Leaves;
  readonly withheld: string[];
}

function addValue(parts: Parts, path: string, spec: Spec, value: unknown): void {
  const { shape } = spec;
  if (isUnknown(value)) parts.leaves.push([path, UNKNOWN_HASH]);
  else if (shape.kind === "object") addFields(parts, `${path}.`, shape.fields, membersOf(value));
  else if ("of" in shape && Array.isArray(value)) {
    for (const [index, each] of value.entries())
      addValue(parts, isOrdered(spec) ? `${path}.${index}` : path, shape.of, each);
  } else parts.leaves.push([path, shortHash(String(value))]);
}

function addFields(parts: Parts, prefix: string, fields: Fields, values: Values): void {
  for (const [name, { spec }] of Object.entries(fields)) {
    const value = values[name];
    if (name === "timeouts" || !isStated(spec, value)) continue;
    if (!mayBeSecret(name, spec)) addValue(parts, prefix + name, spec, value);
    else parts.withheld.push(prefix + name, holdsUnknown(value) ? String(Math.random()) : fingerprint(spec, value));
  }
}

function partsOf(fields: Fields, values: Values): Parts {
  const parts = { leaves: [], withheld: [] };
  addFields(parts, "", fields, values);
  return parts;
}

export const leavesOf = (fields: Fields, values: Values): Leaves => partsOf(fields, values).leaves.sort();

/** Equal where the values that `leavesOf` leaves out are equal. It tells nothing without the key, which is not stored. */
export const variantOf = (fields: Fields, values: Values, key: string): string =>
  createHmac("sha256", key)
    .update(JSON.stringify(partsOf(fields, values).withheld))
    .digest("base64url");

export const allKnown = (leaves: Leaves): boolean => leaves.every(([, hash]) => hash !== UNKNOWN_HASH);

/** Whether the planned arguments are the recorded ones, or may turn out to be. */
export function mayEqual(planned: Leaves, recorded: Leaves): boolean {
  const open = planned.filter(([, hash]) => hash === UNKNOWN_HASH).map(([path]) => path);
  const rest = (leaves: Leaves): string =>
    leaves.filter(([path]) => !open.some((each) => path === each || path.startsWith(`${each}.`))).join(" ");
  return rest(planned) === rest(recorded);
}
