import { aboutArgument } from "../lifecycle/diagnostic.ts";
import { ONLY_RECORDED, plan } from "../lifecycle/plan.ts";
import { present } from "../lifecycle/present.ts";
import type { Stored } from "../lifecycle/run.ts";
import type { Change } from "../lifecycle/write.ts";
import { hiddenArguments } from "../schema/imported.ts";
import { elementsOf, membersOf, sameMeaning } from "../schema/meaning.ts";
import { looksSecret } from "../schema/secret-text.ts";
import { nestedFields, type Spec } from "../schema/spec.ts";
import {
  holdsUnknown,
  isBlank,
  isRecord,
  isUnknown,
  isZero,
  mapValues,
  type Value,
  type Values,
} from "../schema/values.ts";
import { type DeclaredObject, isSecret } from "./declaration.ts";
import { type FieldChange, type Json, KNOWN_AFTER_APPLY, SENSITIVE } from "./report.ts";
import { Refusal } from "./result.ts";

export interface Comparison {
  readonly changes: FieldChange[];
  readonly unchecked: string[];
  readonly warnings: string[];
  /** The changed fields that cannot be updated in place. */
  readonly immutable: string[];
  readonly change: Change;
  /** The state that the change applies to. */
  readonly stored: Stored | undefined;
}

/** Unset members are left out, and what looks like a secret is masked. */
export function toJson(value: Value | undefined, key?: string): Json {
  if (looksSecret(value, key)) return SENSITIVE;
  if (isUnknown(value)) return KNOWN_AFTER_APPLY;
  if (Array.isArray(value)) return value.map((each) => toJson(each));
  if (!isRecord(value)) return value ?? null;
  return mapValues(Object.fromEntries(Object.entries(value).filter(([, member]) => member !== null)), toJson);
}

export function fieldChange(
  declared: DeclaredObject,
  field: string,
  before: Value | undefined,
  after: Value | undefined,
): FieldChange {
  if (isSecret(declared, field)) return { field, before: SENSITIVE, after: SENSITIVE, sensitive: true };
  return { field, before: toJson(before), after: toJson(after), sensitive: false };
}

function statedFields({ kind }: DeclaredObject, config: Values): [string, Spec][] {
  return Object.entries(kind.resource.fields).flatMap(([name, { spec }]) =>
    config[name] === null ? [] : [[name, spec]],
  );
}

/** Where there is only one block, a member that is not declared keeps its current value instead of taking its default. */
function withoutDefaults(spec: Spec, asked: Value, had: Value | undefined): Value {
  const fields = nestedFields(spec);
  const [block] = elementsOf(asked);
  if (!fields || !isRecord(block) || elementsOf(asked).length > 1 || elementsOf(had).length !== 1) return asked;
  const members = membersOf(elementsOf(had)[0]);
  return [
    mapValues(fields, (field, name) => block[name] ?? (field.spec.mode === "default" ? (members[name] ?? null) : null)),
  ];
}

/**
 * The provider sends such an argument in the first apply after an import. A stack imports in every run, so it sends it
 * only with a new object.
 */
function isUnread({ kind }: DeclaredObject, name: string, { state, privateState }: Stored): boolean {
  const { fields } = kind.resource;
  const secret = fields[name.replace(/_wo_version$/, "_wo")]?.spec.sensitive;
  const isHidden = fields[name]?.spec.writeOnly || hiddenArguments.get(privateState)?.includes(name);
  return Boolean(secret || kind.unread?.includes(name)) && !isHidden && isZero(state[name]);
}

interface StartingPoint {
  readonly config: Values;
  readonly stored: Stored;
  /** For each argument, what to warn of if it changes. */
  readonly warnings: ReadonlyMap<string, string>;
}

/** The two sides to compare. An import reads the whole object, so what others added is left out and stays unchanged. */
function startingPoint(declared: DeclaredObject, asked: Values, found: Stored): StartingPoint {
  const { privateState } = found;
  const config = { ...asked };
  const warnings = new Map<string, string>();
  const state: Values = { ...found.state, ...(asked.timeouts !== undefined && { timeouts: asked.timeouts }) };
  for (const [name, spec] of statedFields(declared, asked)) {
    const value = asked[name] ?? null;
    const adjust = declared.kind.beforeCompare?.[name];
    if ((spec.providerOnly && !spec.forceNew) || isUnread(declared, name, found)) state[name] = value;
    else if (adjust) {
      const adjusted = adjust({ declared: value, current: state[name] ?? null, state, privateState, present });
      config[name] = adjusted.declared ?? value;
      state[name] = adjusted.current ?? state[name] ?? null;
      if (adjusted.warning) warnings.set(name, adjusted.warning);
    } else if (isRecord(value) && spec.shape.kind === "map") {
      state[name] = Object.fromEntries(
        Object.entries(membersOf(state[name])).filter(([key]) => Object.hasOwn(value, key)),
      );
    } else if (name !== "tags") config[name] = withoutDefaults(spec, value, state[name]);
    else if (!declared.options.exactTags && Array.isArray(value) && Array.isArray(state.tags)) {
      config.tags = [...new Set([...state.tags, ...value])];
    }
  }
  return { config, stored: { state, privateState }, warnings };
}

export function compareWithNothing(declared: DeclaredObject, config: Values, env: NodeJS.ProcessEnv): Comparison {
  const { planned, diagnostics } = plan(declared.definition, { config, prior: undefined, privateState: {}, env });
  const changes = statedFields(declared, config)
    // A mask would make an empty secret look like one that is set.
    .filter(([name]) => config[name] !== "" || !isSecret(declared, name))
    .map(([name]) => fieldChange(declared, name, null, config[name]));
  const warnings = Refusal.warningsOf(diagnostics);
  return { changes, unchecked: [], warnings, immutable: [], change: { config, planned }, stored: undefined };
}

/** Compares the declared fields alone with an object that has just been imported. */
export function compare(declared: DeclaredObject, asked: Values, found: Stored, env: NodeJS.ProcessEnv): Comparison {
  const { config, stored, warnings } = startingPoint(declared, asked, found);
  const { state, privateState } = stored;
  const request = { config, prior: state, privateState, env, onlyStated: true, deletesFirst: false };
  const { planned, replace, recorded, diagnostics } = plan(declared.definition, request);
  // A stack has no state, so the warning that a value is only recorded there does not apply.
  const relevant = diagnostics.filter(({ detail }) => !detail.includes(ONLY_RECORDED));
  const hidden = hiddenArguments.get(privateState) ?? [];
  const stated = statedFields(declared, config);
  const seen = stated.filter(([name]) => !hidden.includes(name));
  const changed = seen.filter(
    ([name, spec]) => !recorded.includes(name) && !sameMeaning(spec, planned[name], state[name]),
  );
  // These fields are declared empty but cannot be emptied: the provider keeps the cloud's value. A map only adds keys.
  const notEmptied = seen.filter(
    ([name]) =>
      isBlank(config[name]) && !isRecord(config[name]) && !isBlank(planned[name]) && !holdsUnknown(planned[name]),
  );
  for (const [name] of changed) {
    const warning = warnings.get(name);
    if (warning) relevant.push(aboutArgument("warning", [name], warning));
  }
  return {
    changes: [...new Set([...changed, ...notEmptied])].map(([name]) =>
      fieldChange(declared, name, found.state[name], config[name]),
    ),
    unchecked: stated.map(([name]) => name).filter((name) => hidden.includes(name) || isUnread(declared, name, found)),
    warnings: Refusal.warningsOf(relevant),
    immutable: [...new Set([...replace.filter((name) => !hidden.includes(name)), ...notEmptied.map(([name]) => name)])],
    change: { config, planned },
    stored,
  };
}

export function describeChanges(changes: readonly FieldChange[]): string {
  return changes
    .map(({ field, before, after }) => `${field} is ${JSON.stringify(before)}, not ${JSON.stringify(after)}`)
    .join("; ");
}
