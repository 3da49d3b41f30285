// The arguments that a person would write for an object: its state, without defaults, computed values and secrets.

import type { Path } from "../hcl/index.ts";
import { ANY_KIND, type Argument, type Arguments, Link } from "../schema/export-rule.ts";
import { elementsOf, membersOf } from "../schema/meaning.ts";
import { looksSecret } from "../schema/secret-text.ts";
import { type Fields, nestedFields, type Spec } from "../schema/spec.ts";
import { isBlank, isRecord, mapValues, type Value } from "../schema/values.ts";
import { isWorthWriting } from "../schema/worth-writing.ts";
import type { Relations } from "../services/adopt-relations.ts";
import type { Adopted } from "./discover.ts";

/** The provider gives these. */
const IMPLIED = ["id", "region", "timeouts"];
const OWNER = ["tenant_id", "project_id"];
/** Arguments that can name an object of several kinds, or a project, and so are no `ref`. */
const NAMES_OBJECT = /(_ids?|_refs?|_tenant|^endpoints)$/;
const ENDS_IN_RANDOM_ID = /(?:^|\/)([0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12})$/;

/** Turns ids into links, and drops the arguments of nested blocks that are not worth writing. */
function linked(name: string, spec: Spec, value: Argument): Argument {
  const fields = nestedFields(spec);
  const { shape } = spec;
  if (fields) return elementsOf(value).map((each) => blockArguments(fields, membersOf(each)));
  if ("of" in shape && Array.isArray(value)) return value.map((each) => linked(name, shape.of, each));
  if (typeof value !== "string") return value;
  if (spec.ref) return new Link(spec.ref, value);
  const id = NAMES_OBJECT.test(name) && ENDS_IN_RANDOM_ID.exec(value)?.[1];
  return id ? new Link(ANY_KIND, id, "id", value) : value;
}

function blockArguments(fields: Fields, values: Arguments): Arguments {
  return mapValues(fields, ({ spec }, name) =>
    isWorthWriting(spec, values[name]) ? linked(name, spec, values[name]) : undefined,
  );
}

export interface Written {
  readonly values: Arguments;
  /** The arguments, and keys of maps, that are left out because they look secret. */
  readonly secrets: Path[];
  /** The secret arguments that it cannot do without. Each becomes a variable. */
  readonly variables: string[];
}

/** Whether any text in an argument, or in its nested blocks, looks secret. */
function holdsSecret(value: Argument): boolean {
  if (Array.isArray(value)) return value.some(holdsSecret);
  if (value instanceof Link) return false;
  return isRecord(value) ? Object.values(membersOf(value)).some(holdsSecret) : looksSecret(value);
}

function withoutSecrets(fields: Fields, all: Arguments): Omit<Written, "variables"> {
  const secrets: Path[] = [];
  const values = mapValues(all, (value, name): Argument => {
    if (fields[name]?.spec.shape.kind !== "map") {
      if (!holdsSecret(value)) return value;
      secrets.push([name]);
      return undefined;
    }
    const pairs = Object.entries(membersOf(value));
    const open = pairs.filter(([key, text]) => !looksSecret(text, key));
    for (const [key] of pairs.filter((pair) => !open.includes(pair))) secrets.push([name, { key }]);
    return open.length > 0 ? Object.fromEntries(open) : undefined;
  });
  return { values, secrets };
}

export function argumentsOf({ rule, row, state }: Adopted, relations: Relations): Written {
  const { fields } = rule.definition;
  const overridden = rule.overrideArguments?.(row, state, relations) ?? {};
  const values = mapValues(fields, ({ spec }, name): Argument => {
    if (name in overridden) {
      const given = overridden[name];
      return given instanceof Link || !isBlank(given) ? linked(name, spec, given) : undefined;
    }
    const value: Value = state[name] ?? null;
    const cloudDefaults = rule.cloudDefaults?.[name];
    const isOwnProject = OWNER.includes(name) && spec.mode !== "required" && value === relations.projectId;
    const isSecondOwner = name === "tenant_id" && spec.conflicts?.includes("project_id");
    if (
      isOwnProject ||
      isSecondOwner ||
      IMPLIED.includes(name) ||
      rule.omit?.includes(name) ||
      cloudDefaults?.includes(value)
    )
      return undefined;
    // `false` or `0` is written if the cloud's default differs. The row must show it, since a hidden value reads as zero.
    const meantZero = cloudDefaults && !isBlank(value) && row[spec.apiKey ?? name] === value;
    return meantZero || isWorthWriting(spec, value) ? linked(name, spec, value) : undefined;
  });
  const open = withoutSecrets(fields, values);
  const isLost = (name: string): boolean =>
    fields[name]?.spec.mode === "required" &&
    !nestedFields(fields[name].spec) &&
    open.values[name] === undefined &&
    (values[name] !== undefined || fields[name].spec.sensitive === true);
  const variables = [...Object.keys(fields).filter(isLost), ...(rule.requiredSecrets?.(state) ?? [])];
  return { values: open.values, secrets: open.secrets.filter(([name]) => !variables.includes(name)), variables };
}
