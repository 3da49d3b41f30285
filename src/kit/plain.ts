import { CloudError } from "../cloud/errors.ts";
import type { Body } from "../cloud/rest/collection.ts";
import { membersOf } from "../schema/meaning.ts";
import type { Fields, Spec } from "../schema/spec.ts";
import { isBlank, isRecord, mapValues, NOT_READ } from "../schema/values.ts";

type Presented = Readonly<Record<string, unknown>>;

function toApi({ shape, canonical, sentCanonical }: Spec, value: unknown): unknown {
  if (sentCanonical && typeof value === "string") return canonical?.(value);
  if (shape.kind === "object") return plainBody(shape.fields, membersOf(value));
  return "of" in shape && Array.isArray(value) ? value.map((element) => toApi(shape.of, element)) : value;
}

/** What clears a field. A reference or a number has no empty value. */
function cleared({ shape, ref }: Spec): unknown {
  return ref ? null : { string: "", number: null, bool: false, list: [], set: [], map: {}, object: null }[shape.kind];
}

function sendable(fields: Fields): [string, Spec][] {
  const specs = Object.entries(fields).map(([name, { spec }]): [string, Spec] => [name, spec]);
  return specs.filter(([, spec]) => !spec.providerOnly && spec.mode !== "computed");
}

/** The fields that are set, each under its API key. */
export function plainBody(fields: Fields, want: Presented): Body {
  const set = sendable(fields).filter(([name, spec]) => !isBlank(want[name]) || spec.mode === "required");
  return Object.fromEntries(set.map(([name, spec]) => [spec.apiKey ?? name, toApi(spec, want[name])]));
}

/** The fields that change, each under its API key. */
export function plainChanges(fields: Fields, want: Presented, changed: (name: string) => boolean): Body {
  const changes = sendable(fields).filter(([name]) => changed(name));
  return Object.fromEntries(
    changes.map(([name, spec]) => [spec.apiKey ?? name, isBlank(want[name]) ? cleared(spec) : toApi(spec, want[name])]),
  );
}

/** Text for a map of strings whose values may be any JSON. */
export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Services are loose with scalars: a size may come as "5", and a flag as "true". */
function fromApi({ shape }: Spec, raw: unknown, key: string): unknown {
  if (raw === null || raw === undefined) return null;
  const isScalar = typeof raw !== "object";
  if (shape.kind === "string" && isScalar) return String(raw);
  if (shape.kind === "number" && isScalar && Number.isFinite(Number(raw))) return Number(raw);
  if (shape.kind === "bool" && /^(true|false)$/i.test(String(raw))) return String(raw).toLowerCase() === "true";
  if (shape.kind === "object" && isRecord(raw)) return plainValues(shape.fields, raw);
  if (shape.kind === "map" && isRecord(raw)) {
    const ofText = shape.of.shape.kind === "string";
    return mapValues(raw, (member) => (ofText ? asText(member ?? "") : fromApi(shape.of, member, key)));
  }
  if ((shape.kind === "list" || shape.kind === "set") && Array.isArray(raw)) {
    return raw.map((element) => fromApi(shape.of, element, key));
  }
  throw new CloudError(`The cloud's reply cannot be used: ${key} is not of the expected type (${shape.kind}).`);
}

/** Each field's value in a row. A missing key is hidden by a policy or an absent extension, so it is not "unset". */
export function plainValues(fields: Fields, row: Body): Record<string, unknown> {
  return mapValues(fields, ({ spec }, name) => {
    const key = spec.apiKey ?? name;
    return spec.providerOnly || spec.notReadBack || !(key in row) ? NOT_READ : fromApi(spec, row[key], key);
  });
}
