// The parts of a reference page that describe fields.
import { type Fields, nestedFields, type Spec } from "../../src/schema/spec.ts";

interface Scope {
  /** Whether there is an object that a change could replace. */
  readonly managed: boolean;
  /** Whether the fields lie in a block that only the cloud fills in. */
  readonly readOnly?: boolean;
  readonly prefix?: string;
}

const code = (text: string): string => `\`${text}\``;
const literal = (value: unknown): string => code(JSON.stringify(value));

/** Outside code spans, Markdown would take `<name>` for a tag and hide it. */
export function prose(text: string): string {
  return text.replace(/`[^`]*`|</g, (found) => (found === "<" ? "&lt;" : found));
}

function typeName({ shape }: Spec, readOnly: boolean): string {
  if (shape.kind === "object") return readOnly ? "object" : "block";
  return "of" in shape ? `${shape.kind} of ${typeName(shape.of, readOnly).replace(/^\w+/, "$&s")}` : shape.kind;
}

const choicesOf = ({ choices, shape }: Spec): Spec["choices"] =>
  choices ?? ("of" in shape ? choicesOf(shape.of) : undefined);

/** A conflict holds both ways, though one side alone may declare it. */
function conflictsOf(name: string, siblings: Fields): string[] {
  const declares = (one: string, other: string): boolean => siblings[one]?.spec.conflicts?.includes(other) ?? false;
  return Object.keys(siblings).filter((other) => other !== name && (declares(name, other) || declares(other, name)));
}

function inputNotes(name: string, spec: Spec, siblings: Fields, { managed }: Scope): unknown[] {
  const choices = choicesOf(spec);
  const conflicts = conflictsOf(name, siblings);
  return [
    choices && `${"of" in spec.shape ? "Each is one" : "One"} of ${choices.map(literal).join(", ")}.`,
    spec.minItems && `At least ${spec.minItems}.`,
    spec.maxItems && `At most ${spec.maxItems}.`,
    spec.default !== undefined &&
      `Defaults to ${literal(spec.default)}${spec.empty?.omitted === "keeps" ? " for a new object" : ""}.`,
    spec.env && `If it is omitted, the environment variable ${code(spec.env)} gives it.`,
    spec.writeOnly && "It stays out of plans and state, and needs OpenTofu 1.11 or Terraform 1.11.",
    ...(managed ? (spec.needs ?? []) : []).map(({ feature }) => `It needs ${feature.name}.`),
    spec.requires && `Needs ${spec.requires.map(code).join(", ")}.`,
    conflicts.length > 0 && `Conflicts with ${conflicts.map(code).join(", ")}.`,
    managed &&
      spec.forceNew &&
      (spec.replacesOnRequest
        ? "**A change needs a new object, and is refused until you taint this one.**"
        : "**A change replaces the object.**"),
  ];
}

function line(name: string, spec: Spec, siblings: Fields, scope: Scope): string {
  const readOnly = scope.readOnly || spec.mode === "computed";
  const traits = [
    typeName(spec, readOnly),
    !readOnly && (spec.mode === "required" ? "required" : "optional"),
    !readOnly && spec.mode === "auto" && "computed",
    !scope.readOnly && scope.prefix && readOnly && "read-only",
    spec.sensitive && "sensitive",
    spec.writeOnly && "write-only",
  ];
  const sentences = [
    prose(spec.doc),
    ...(readOnly ? [] : inputNotes(name, spec, siblings, scope)),
    spec.deprecated && `**Deprecated:** ${prose(spec.deprecated).replace(/\.?$/, ".")}`,
  ];
  return `- ${code(name)} (${traits.filter(Boolean).join(", ")}) ${sentences.filter(Boolean).join(" ")}`;
}

/** Required arguments come first, then the rest by name. */
function ordered(fields: Fields, { readOnly }: Scope): [string, Spec][] {
  const key = ([name, spec]: [string, Spec]): string => `${!readOnly && spec.mode === "required" ? 0 : 1}${name}`;
  return Object.entries(fields)
    .map(([name, { spec }]): [string, Spec] => [name, spec])
    .sort((one, other) => (key(one) < key(other) ? -1 : 1));
}

/** A heading, a list of the fields that `include` picks, and a subsection for each nested block among them. */
export function fieldSection(
  heading: string,
  fields: Fields,
  scope: Scope,
  include: (spec: Spec) => boolean = () => true,
): string[] {
  const chosen = ordered(fields, scope).filter(([, spec]) => include(spec));
  if (chosen.length === 0) return [];
  const subsections = chosen.flatMap(([name, spec]) => {
    const path = (scope.prefix ?? "") + name;
    const inner = { ...scope, readOnly: scope.readOnly || spec.mode === "computed", prefix: `${path}.` };
    return fieldSection(`### ${code(path)}`, nestedFields(spec) ?? {}, inner);
  });
  return [heading, chosen.map(([name, spec]) => line(name, spec, fields, scope)).join("\n"), ...subsections];
}
