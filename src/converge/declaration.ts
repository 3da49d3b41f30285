import type { ResourceDefinition } from "../schema/definition.ts";
import type { Handle } from "../schema/inferred.ts";
import { isBlank, isRecord, mapValues } from "../schema/values.ts";
import { Attribute, Named, ObjectHandle } from "./handles.ts";
import type { Kind } from "./kinds.ts";
import { type Lifecycle, READING, WRITING } from "./lifecycles.ts";
import { withMark } from "./marking.ts";
import type { ObjectOptions } from "./options.ts";

type Options = ObjectOptions<"port">;

/** One call of `stack.add`. */
export interface Declared {
  readonly handle: ObjectHandle;
  readonly kind: Kind;
  readonly definition: ResourceDefinition;
  /** Only those that are given. */
  readonly args: Readonly<Record<string, unknown>>;
  readonly options: Options;
  readonly lifecycle: Lifecycle;
  readonly mayWrite: boolean;
  /** The objects that its arguments refer to, by their handles. */
  readonly references: ReadonlyMap<Handle<string>, Declared>;
  readonly names: readonly Named[];
  /** Its references and its `dependsOn`. */
  readonly needs: readonly Declared[];
  /** What is wrong with its options, its handles and the place of its mark. */
  readonly problems: readonly string[];
}

const OPTIONS = ["lifecycle", "label", "dependsOn", "exactTags", "services", "timeouts"];
const LIFECYCLES: readonly string[] = [...WRITING, ...READING];

export const isReference = (value: unknown): value is ObjectHandle | Attribute<unknown> | Named =>
  value instanceof ObjectHandle || value instanceof Attribute || value instanceof Named;

/** No report or event shows such a field's value. */
export const isSecret = ({ kind, definition }: Declared, field: string): boolean =>
  Boolean(definition.fields[field]?.spec.sensitive || kind.concealed?.includes(field));

/** A copy, so that a caller may reuse its arrays for the next declaration. */
function copy(value: unknown, meet: (handle: Handle<string>) => void): unknown {
  if (isReference(value)) {
    meet(value instanceof Attribute ? value.owner : value);
    return value;
  }
  if (Array.isArray(value)) return value.map((each) => copy(each, meet));
  return isRecord(value) ? mapValues(value, (each) => copy(each, meet)) : value;
}

function labelOf({ kind, resource }: Kind, args: Record<string, unknown>): string {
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

function* optionProblems(kind: Kind, options: Options): Generator<string> {
  const { lifecycle = "sync", services } = options;
  for (const name of Object.keys(options)) if (!OPTIONS.includes(name)) yield `There is no option ${name}.`;
  if (!LIFECYCLES.includes(lifecycle)) yield `lifecycle must be one of ${LIFECYCLES.join(", ")}.`;
  if (services && !kind.addresses) yield "Only a port, a floating IP or a load balancer can front services.";
  if (services && !Array.isArray(services)) yield "services must be a list.";
}

export function declare(
  kind: Kind,
  given: object,
  options: Options,
  earlier: ReadonlyMap<Handle<string>, Declared>,
  stack: string,
): Declared {
  // A stack file runs without a type check, so a misspelt import arrives as undefined.
  if (!kind?.resource) throw new TypeError('stack.add needs a kind that "stackwright" exports, such as network.');
  const problems = [...optionProblems(kind, options)];
  const references = new Map<Handle<string>, Declared>();
  const names: Named[] = [];
  const declarationOf = (handle: Handle<string>): Declared[] => {
    const found = earlier.get(handle);
    if (!found) problems.push("It refers to an object that was not added to this stack.");
    return found ? [found] : [];
  };
  const meet = (handle: Handle<string>): void => {
    if (handle instanceof Named) names.push(handle);
    else for (const found of declarationOf(handle)) references.set(handle, found);
  };
  const stated = Object.entries(given).filter(([, value]) => value !== undefined && value !== null);
  const args = mapValues(Object.fromEntries(stated), (value) => copy(value, meet));
  const markProblem = kind.mark?.problem(args[kind.mark.field], stack);
  if (markProblem) problems.push(`${kind.mark?.field} ${markProblem}.`);
  const { lifecycle = "sync", label = labelOf(kind, args), dependsOn = [] } = options;
  const needs = [...references.values(), ...dependsOn.flatMap(declarationOf)];
  return {
    handle: new ObjectHandle(kind.kind, label),
    kind,
    definition: withMark(kind.resource.definition, kind.mark, stack),
    args,
    options,
    lifecycle,
    mayWrite: WRITING.some((each) => each === lifecycle),
    references,
    names,
    needs,
    problems,
  };
}
