import { CloudError } from "../cloud/errors.ts";
import type { Fields, Spec } from "../schema/spec.ts";
import { isRecord, isUnknown, mapValues, type Value, type Values } from "../schema/values.ts";

/** Turns what a decoder gives into a plain value, or an unknown one. It sees each value before its members. */
type Revive = (raw: unknown) => unknown;

function conformValue(spec: Spec, given: unknown, name: string, revive: Revive): Value {
  const { shape } = spec;
  const raw = revive(given);
  if (isUnknown(raw)) return raw;
  if (raw === null || raw === undefined) return null;
  if (shape.kind === "object" && isRecord(raw)) return conform(shape.fields, raw, revive);
  if (shape.kind === "map" && isRecord(raw))
    return mapValues(raw, (member) => conformValue(shape.of, member, name, revive));
  if ("of" in shape && Array.isArray(raw)) return raw.map((element) => conformValue(shape.of, element, name, revive));
  // Numbers that a float cannot hold arrive as text, and old states hold some scalars under another type.
  if (shape.kind === "string" && typeof raw !== "object") return String(raw);
  if (shape.kind === "number" && typeof raw !== "object" && !Number.isNaN(Number(raw))) return Number(raw);
  if (shape.kind === "bool" && typeof raw !== "object") return raw === true || raw === "true";
  throw new CloudError(`The value of ${name} is not of the expected type (${shape.kind}).`);
}

/** Fits raw values to the fields: missing ones are null, and attributes that no longer exist are dropped. */
export function conform(
  fields: Fields,
  raw: Readonly<Record<string, unknown>>,
  revive: Revive = (value) => value,
): Values {
  return mapValues(fields, ({ spec }, name) => conformValue(spec, raw[name], name, revive));
}
