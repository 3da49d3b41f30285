// What a person would write for an object: its state, less what goes without saying.
import { type Fields, nestedFields, type Spec } from "../schema/field.ts";
import { elementsOf, membersOf, sameMeaning } from "../schema/meaning.ts";
import { isBlank, isZero, mapValues, type Value } from "../schema/values.ts";
import { definitionOf } from "./discover.ts";
import { type Adopted, type Argument, type Arguments, Link } from "./kind.ts";
import type { Project } from "./project.ts";

const IMPLIED = ["id", "region", "tenant_id", "timeouts"];
const SECRET_KEY =
  /pass(word|wd|phrase)|(^|[^a-z])(admin.?)?pass($|[^a-z])|secret|token|credential|(private|access|api).?key/i;
const SECRET_TEXT = /PRIVATE KEY-----/;

function isWorthWriting(spec: Spec, value: Argument): boolean {
  if (spec.mode === "computed" || spec.sensitive || spec.deprecated || value === null || value === undefined)
    return false;
  if (spec.mode === "required") return true;
  if (spec.choices && !spec.choices.some((choice) => sameMeaning(spec, choice, value))) return false;
  return spec.mode === "default" ? !isBlank(value) && !sameMeaning(spec, value, spec.default) : !isZero(value);
}

/** Turns ids into links, and thins out nested blocks. */
function linked(spec: Spec, value: Argument): Argument {
  const fields = nestedFields(spec);
  const { shape } = spec;
  if (fields) return elementsOf(value).map((each) => blockArguments(fields, membersOf(each)));
  if ("of" in shape && Array.isArray(value)) return value.map((each) => linked(shape.of, each));
  return spec.ref && typeof value === "string" ? new Link(spec.ref, value) : value;
}

function blockArguments(fields: Fields, values: Arguments): Arguments {
  return mapValues(fields, ({ spec }, name) =>
    isWorthWriting(spec, values[name]) ? linked(spec, values[name]) : undefined,
  );
}

function holdsSecret(metadata: Argument): boolean {
  return Object.entries(membersOf(metadata)).some(
    ([key, text]) => SECRET_KEY.test(key) || SECRET_TEXT.test(String(text)),
  );
}

export function argumentsOf({ kind, row, state }: Adopted, project: Project): { values: Arguments; withheld: boolean } {
  const { fields } = definitionOf(kind);
  const tailored = kind.tailor?.(row, state, project) ?? {};
  const values = mapValues(fields, ({ spec }, name): Argument => {
    if (name in tailored) {
      const given = tailored[name];
      return given instanceof Link || !isBlank(given) ? linked(spec, given) : undefined;
    }
    const value: Value = state[name] ?? null;
    const usual = kind.usual?.[name];
    if (IMPLIED.includes(name) || kind.omit?.includes(name) || usual?.includes(value)) return undefined;
    // Where the cloud would pick otherwise, `false` or `0` says something, unless the cloud merely hides the value.
    const meantZero = usual && !isBlank(value) && row[spec.apiKey ?? name] === value;
    return meantZero || isWorthWriting(spec, value) ? linked(spec, value) : undefined;
  });
  // Leaving out one key would plan its removal, where an omitted argument is left alone.
  const withheld = holdsSecret(values.metadata);
  return { values: withheld ? { ...values, metadata: undefined } : values, withheld };
}
