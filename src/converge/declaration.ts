import type { ResourceDefinition } from "../schema/definition.ts";
import type { Handle } from "../schema/inferred.ts";
import type { Kind } from "../schema/kind.ts";
import { checkKind } from "../schema/kind.ts";
import { nestedFields, type Spec } from "../schema/spec.ts";
import { isBlank, isRecord, mapValues } from "../schema/values.ts";
import { KINDS, type KindWithAddresses } from "../services/converge.ts";
import { Attribute, Named, ObjectHandle } from "./handles.ts";
import { type Lifecycle, READING, WRITING } from "./lifecycles.ts";
import { withMark } from "./marking.ts";
import { markPlaceOf } from "./marks.ts";
import type { ObjectOptions } from "./options.ts";

/** The options of any kind. */
export type AnyObjectOptions = ObjectOptions<KindWithAddresses>;

/** One call of `stack.add`. */
export interface DeclaredObject {
  readonly handle: ObjectHandle;
  readonly kind: Kind;
  readonly definition: ResourceDefinition;
  /** Only the arguments that are given. */
  readonly args: Readonly<Record<string, unknown>>;
  readonly options: AnyObjectOptions;
  readonly lifecycle: Lifecycle;
  readonly mayWrite: boolean;
  /** The objects that its arguments refer to, by their handles. */
  readonly references: ReadonlyMap<Handle<string>, DeclaredObject>;
  readonly names: readonly Named[];
  /** Its references and its `dependsOn`. */
  readonly dependencies: readonly DeclaredObject[];
  /** What is wrong with its options, its handles and the place of its mark. */
  readonly problems: readonly string[];
}

const OPTIONS = ["lifecycle", "label", "formerName", "dependsOn", "exactTags", "services", "timeouts"];
const LIFECYCLES: readonly string[] = [...WRITING, ...READING];

export const isReference = (value: unknown): value is ObjectHandle | Attribute<unknown> | Named =>
  value instanceof ObjectHandle || value instanceof Attribute || value instanceof Named;

const holdsSecret = (spec: Spec | undefined): boolean =>
  spec !== undefined &&
  Boolean(spec.sensitive || Object.values(nestedFields(spec) ?? {}).some((member) => holdsSecret(member.spec)));

/** No report or event shows such a field's value. */
export const isSecret = ({ kind, definition }: DeclaredObject, field: string): boolean =>
  holdsSecret(definition.fields[field]?.spec) || Boolean(kind.concealed?.includes(field));

/** A copy, so that a caller may reuse its arrays for the next declaration. */
function copy(value: unknown, onHandle: (handle: Handle<string>) => void): unknown {
  if (isReference(value)) {
    onHandle(value instanceof Attribute ? value.owner : value);
    return value;
  }
  if (Array.isArray(value)) return value.map((each) => copy(each, onHandle));
  return isRecord(value) ? mapValues(value, (each) => copy(each, onHandle)) : value;
}

export function labelOf({ kind, resource }: Kind, args: Readonly<Record<string, unknown>>): string {
  if (typeof args.name === "string" && args.name) return `${kind} ${JSON.stringify(args.name)}`;
  const { by, also = [] } = resource.definition.keys;
  const key = by.find((names) => names.every((name) => !isBlank(args[name]))) ?? [];
  const words = [...key, ...also].flatMap((name) => {
    const value = args[name];
    const target = value instanceof Attribute ? value.owner : value;
    if (target instanceof ObjectHandle) return target.label;
    return target instanceof Named ? target.name : isBlank(value) ? [] : String(value);
  });
  return words.length > 0 ? `${kind} (${words.join(", ")})` : kind;
}

function describeKindsWithAddresses(): string {
  const names = KINDS.flatMap(({ kind, addresses }) => (addresses ? `a ${kind}` : [])).sort();
  return new Intl.ListFormat("en-GB", { type: "disjunction" }).format(names);
}

export function canBeRenamed({ resource }: Kind): boolean {
  const spec = resource.fields.name?.spec;
  return spec !== undefined && !spec.forceNew && !spec.replacesOnRequest;
}

function* renameProblems(kind: Kind, args: object, formerName: unknown): Generator<string> {
  if (typeof formerName !== "string" || formerName === "") yield "formerName must be a text that is not empty.";
  else if (!canBeRenamed(kind)) yield `The cloud cannot rename this ${kind.kind}.`;
  else if (!("name" in args)) yield "formerName needs the new name in the argument name.";
}

function* optionProblems(kind: Kind, args: object, options: AnyObjectOptions): Generator<string> {
  const { lifecycle = "sync", services, formerName } = options;
  if (formerName !== undefined) yield* renameProblems(kind, args, formerName);
  for (const name of Object.keys(options)) if (!OPTIONS.includes(name)) yield `There is no option ${name}.`;
  if (!LIFECYCLES.includes(lifecycle)) yield `lifecycle must be one of ${LIFECYCLES.join(", ")}.`;
  if (services && !kind.addresses) yield `Only ${describeKindsWithAddresses()} can front services.`;
  if (services && !Array.isArray(services)) yield "services must be a list.";
}

export function declare(
  kind: Kind,
  given: object,
  options: AnyObjectOptions,
  earlier: ReadonlyMap<Handle<string>, DeclaredObject>,
  stack: string,
): DeclaredObject {
  checkKind(kind, "stack.add");
  const problems = [...optionProblems(kind, given, options)];
  const references = new Map<Handle<string>, DeclaredObject>();
  const names: Named[] = [];
  const declarationOf = (handle: Handle<string>): DeclaredObject[] => {
    const found = earlier.get(handle);
    if (!found) problems.push("It refers to an object that was not added to this stack.");
    return found ? [found] : [];
  };
  const onHandle = (handle: Handle<string>): void => {
    if (handle instanceof Named) names.push(handle);
    else for (const found of declarationOf(handle)) references.set(handle, found);
  };
  const stated = Object.entries(given).filter(([, value]) => value !== undefined && value !== null);
  const args = mapValues(Object.fromEntries(stated), (value) => copy(value, onHandle));
  const place = markPlaceOf(kind);
  const markProblem = place?.problem(args[place.field], stack);
  if (markProblem) problems.push(`${kind.mark} ${markProblem}.`);
  const { lifecycle = "sync", label = labelOf(kind, args), dependsOn = [] } = options;
  const dependencies = [...references.values(), ...dependsOn.flatMap(declarationOf)];
  return {
    handle: new ObjectHandle(kind.kind, label),
    kind,
    definition: withMark(kind.resource.definition, place, stack),
    args,
    options,
    lifecycle,
    mayWrite: WRITING.some((each) => each === lifecycle),
    references,
    names,
    dependencies,
    problems,
  };
}
