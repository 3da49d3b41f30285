import type { Declaration } from "../schema/definition.ts";
import { elementsOf, isStated, membersOf, sameMeaning } from "../schema/meaning.ts";
import { looksSecret } from "../schema/secret-text.ts";
import { type Fields, isCloudChosen, nestedFields, type Spec, writeOnlyMembers } from "../schema/spec.ts";
import { holdsUnknown, isRecord, isUnknown, isZero, mapValues, type Value, type Values } from "../schema/values.ts";
import { aboutArgument, type Diagnostic, hasErrors, type Path } from "./diagnostic.ts";
import { presentPending } from "./present.ts";

/** A `dynamic` block can hide any number of elements, so its count is checked here and not only by the engine. */
function countProblem({ minItems = 0, maxItems = Infinity, mode }: Spec, value: Value): string | undefined {
  if (!Array.isArray(value) || holdsUnknown(value)) return undefined;
  if (value.length > maxItems) return `may be given ${maxItems === 1 ? "once" : `${maxItems} times`} at most`;
  return mode === "required" && value.length < minItems ? `must be given at least ${minItems} times` : undefined;
}

function valueProblem(spec: Spec, value: Value, name: string): string | undefined {
  if (holdsUnknown(value)) return undefined;
  const { choices, checks = [] } = spec;
  const wrongChoice = choices && !choices.some((choice) => sameMeaning(spec, choice, value));
  // Empty text gets here only where it is a value, as within a collection.
  const presented = (value === "" ? value : presentPending(spec, value)) as never;
  const problem = wrongChoice
    ? `must be one of ${choices.map((choice) => JSON.stringify(choice)).join(", ")}`
    : checks.reduce<string | undefined>((found, check) => found ?? check(presented), undefined);
  if (!problem) return problem;
  const isSecret = spec.sensitive || (!wrongChoice && looksSecret(value, name));
  const showable = typeof value !== "object" && !isSecret && String(value).length <= 100;
  return showable ? `${problem}, but is ${JSON.stringify(value)}` : problem;
}

function* validateValue(spec: Spec, value: Value, path: Path): Generator<Diagnostic> {
  const { shape } = spec;
  const problem = countProblem(spec, value) ?? valueProblem(spec, value, String(path.at(-1)));
  if (problem) yield aboutArgument("error", path, problem);
  if (shape.kind === "object" && isRecord(value)) yield* validateFields(shape.fields, value, path);
  if (!("of" in shape)) return;
  const elements = Array.isArray(value) ? value.entries() : Object.entries(membersOf(value));
  for (const [key, element] of elements) {
    // A set's elements have no address.
    if (element !== null) yield* validateValue(shape.of, element, shape.kind === "set" ? path : [...path, key]);
  }
}

function* validateFields(fields: Fields, config: Values, parent: Path): Generator<Diagnostic> {
  const isInForce = (name: string): boolean => !isZero(config[name]) && !isUnknown(config[name]);
  for (const [name, { spec }] of Object.entries(fields)) {
    const value = config[name] ?? null;
    const path = [...parent, name];
    if (spec.mode === "required" && value === null && !spec.env) yield aboutArgument("error", path, "is required");
    if (value === null || (!isStated(spec, value) && spec.mode !== "required")) continue;
    if (spec.deprecated) yield aboutArgument("warning", path, `is deprecated: ${spec.deprecated}`);
    if (isUnknown(value)) continue;
    if (value === "" && spec.ref && spec.mode === "required") yield aboutArgument("error", path, "must not be empty");
    yield* validateValue(spec, value, path);
    const conflict = isInForce(name) && spec.conflicts?.find(isInForce);
    if (conflict) yield aboutArgument("error", path, `cannot be used together with ${conflict}`);
    const missing = spec.requires?.find((other) => config[other] === null || config[other] === "");
    if (missing) yield aboutArgument("error", path, `needs ${missing} to be set`);
  }
}

/**
 * The first `""` or `0` in a value that stands for unset, though the field would refuse it as a value. It is more often
 * a variable that was left empty than a wish, so it must not replace an object.
 */
export function doubtfulZero(
  spec: Spec,
  value: Value | undefined,
  prior: Value | undefined,
  path: Path,
): Path | undefined {
  if (value === "" || value === 0) {
    if (isStated(spec, value) || isZero(prior) || isCloudChosen(spec) || spec.empty?.omitted === "keeps")
      return undefined;
    const isRefused = spec.choices
      ? !spec.choices.includes(value)
      : spec.checks?.some((check) => check(value as never));
    return isRefused ? path : undefined;
  }
  const members = Object.entries(nestedFields(spec) ?? {});
  const found = elementsOf(value).flatMap((block, index) =>
    members.map(([name, member]) => {
      const had = membersOf(elementsOf(prior)[index])[name];
      return doubtfulZero(member.spec, membersOf(block)[name], had, [...path, name]);
    }),
  );
  return found.find(Boolean);
}

class NotKnownYet extends Error {}

/** A view of a value that throws when an unknown part of it is touched. */
function guard<T>(value: T): T {
  if (isUnknown(value)) throw new NotKnownYet();
  if (typeof value !== "object" || value === null) return value;
  return new Proxy(value, { get: (target, key) => guard(Reflect.get(target, key)) });
}

function* applyRules({ fields, rules = {} }: Declaration<Fields>, config: Values): Generator<Diagnostic> {
  const entries = Object.entries(rules);
  if (entries.length === 0) return;
  const want = guard(mapValues(fields, ({ spec }, name) => presentPending(spec, config[name])));
  for (const [name, rule] of entries) {
    try {
      const problem = rule?.(want);
      if (problem) yield aboutArgument("error", [name], problem);
    } catch (error) {
      if (!(error instanceof NotKnownYet)) throw error;
    }
  }
}

/** Checks a configuration as far as it is known. Rules run last, so they may rely on well-formed values. */
export function validate(declaration: Declaration<Fields>, config: Values): Diagnostic[] {
  const diagnostics = [...validateFields(declaration.fields, config, [])];
  return hasErrors(diagnostics) ? diagnostics : [...diagnostics, ...applyRules(declaration, config)];
}

/** For an engine without write-only arguments, which would save their values in its plan files. */
export function refuseWriteOnly(fields: Fields, config: Values): Diagnostic[] {
  const given = Object.entries(fields).flatMap(([name, { spec }]): Path[] => {
    if (spec.writeOnly) return config[name] === null ? [] : [[name]];
    return elementsOf(config[name]).flatMap((block, index) =>
      writeOnlyMembers(spec).flatMap((member) => (membersOf(block)[member] === null ? [] : [[name, index, member]])),
    );
  });
  const problem = "is write-only, which needs OpenTofu 1.11 or Terraform 1.11. Upgrade the engine";
  return given.map((path) => aboutArgument("error", path, problem));
}
