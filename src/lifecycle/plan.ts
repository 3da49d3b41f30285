import type { ResourceDefinition } from "../schema/definition.ts";
import type { Feature, FeatureUse } from "../schema/feature.ts";
import { hiddenArguments, isUnconfirmed } from "../schema/imported.ts";
import { isStated, sameMeaning } from "../schema/meaning.ts";
import type { Draft } from "../schema/operations.ts";
import type { PrivateState } from "../schema/private-state.ts";
import type { Fields, Spec } from "../schema/spec.ts";
import { isZero, mapValues, UNKNOWN, type Value, type Values } from "../schema/values.ts";
import { aboutArgument, type Diagnostic } from "./diagnostic.ts";
import { featuresOf } from "./features.ts";
import { present, presentPending, toValue } from "./present.ts";
import { isUndecided, needsReplacement, propose } from "./propose.ts";
import { doubtfulZero } from "./validate.ts";

export interface PlanRequest {
  readonly config: Values;
  /** `undefined` for a new object. */
  readonly prior: Values | undefined;
  readonly privateState: Readonly<PrivateState>;
  readonly env: NodeJS.ProcessEnv;
  /** An argument that is null keeps its prior value, as `converge` wants. */
  readonly onlyStated?: boolean;
  /** False where the run deletes nothing before its updates. */
  readonly deletesFirst?: boolean;
  /** What the same plan holds so far. */
  readonly earlier?: { creates(type: string): boolean };
}

export interface Plan {
  /** Exactly the prior state if nothing changes. */
  readonly planned: Values;
  /** The fields whose change needs a new object. */
  readonly replace: string[];
  /** The fields whose change goes into the state alone. */
  readonly recorded: string[];
  /** What the cloud must have for the change. */
  readonly features: FeatureUse[];
  readonly diagnostics: Diagnostic[];
}

const POSTPONED =
  "is not known yet, so this is planned as an update. If it turns out the same, nothing happens. If not, the apply " +
  'stops with "inconsistent final plan" and leaves the object whole, and the next plan shows its replacement';

class PlanDraft implements Draft<Fields> {
  readonly values: Values;
  readonly replacing = new Set<string>();
  readonly postponed = new Set<string>();
  readonly recording = new Set<string>();
  readonly features: FeatureUse[] = [];
  readonly diagnostics: Diagnostic[] = [];
  readonly privateState: Readonly<PrivateState>;
  readonly env: NodeJS.ProcessEnv;
  readonly #fields: Fields;
  readonly #request: PlanRequest;

  constructor(fields: Fields, request: PlanRequest) {
    this.#fields = fields;
    this.#request = request;
    this.privateState = request.privateState;
    this.env = request.env;
    this.values = mapValues(fields, ({ spec }, name) => this.#propose(spec, name));
  }

  get config(): Draft<Fields>["config"] {
    return mapValues(this.#fields, ({ spec }, name) => presentPending(spec, this.#request.config[name]) as never);
  }

  get prior(): Draft<Fields>["prior"] {
    return this.#request.prior && (present(this.#fields, this.#request.prior) as { id: string });
  }

  get deletesFirst(): boolean {
    return this.#request.deletesFirst ?? true;
  }

  planCreates(...types: string[]): boolean {
    return types.some((type) => this.#request.earlier?.creates(type));
  }

  planned(name: string): never {
    return presentPending(this.#spec(name), this.values[name]) as never;
  }

  changed(...names: string[]): boolean {
    return names.some((name) => !sameMeaning(this.#spec(name), this.values[name], this.#request.prior?.[name]));
  }

  sends(name: string): boolean {
    return !this.recording.has(name) && this.changed(name);
  }

  recordOnly(name: string): void {
    this.recording.add(name);
  }

  keep(...names: string[]): void {
    for (const name of names) this.values[name] = this.#request.prior?.[name] ?? null;
  }

  set(name: string, value: unknown): void {
    this.values[name] = toValue(value);
    if (this.#request.prior && !this.changed(name)) this.keep(name);
  }

  propose(name: string, value: unknown): void {
    this.values[name] = propose(this.#spec(name), toValue(value), this.#request.prior?.[name]);
  }

  replace(name: string): void {
    this.replacing.add(name);
  }

  postpone(name: string): void {
    this.postponed.add(name);
  }

  needs(argument: string, feature: Feature, what: string): void {
    this.features.push({ argument, feature, what });
  }

  warn(name: string, message: string): void {
    this.diagnostics.push(aboutArgument("warning", [name], message));
  }

  refuse(name: string, message: string): void {
    this.diagnostics.push(aboutArgument("error", [name], message));
  }

  #spec(name: string): Spec {
    const field = this.#fields[name];
    if (!field) throw new Error(`There is no field ${name}.`);
    return field.spec;
  }

  #propose(spec: Spec, name: string): Value {
    const { config, prior } = this.#request;
    const before = prior && (prior[name] ?? null);
    const configured = config[name] ?? null;
    if (configured === null && spec.env) {
      const value = before ?? this.env[spec.env] ?? null;
      if (!value && spec.mode === "required") this.refuse(name, `is required unless ${spec.env} is set`);
      return propose(spec, value, before);
    }
    const isKept =
      (this.#request.onlyStated && configured === null) ||
      (isZero(configured) && isUnconfirmed(this.privateState, name) && needsReplacement(spec, configured, before));
    if (before !== undefined && isKept) return before;
    return propose(spec, configured, before);
  }
}

/** The arguments that the cloud hid at import, and has not shown since. */
function stillHidden(fields: Fields, { prior, privateState }: PlanRequest): string[] {
  if (!prior) return [];
  return (hiddenArguments.get(privateState) ?? []).filter((name) => {
    const spec = fields[name]?.spec;
    return spec && (isZero(prior[name]) || prior[name] === spec.default);
  });
}

const ON_REQUEST =
  "cannot take this value in place. To delete the object and make a new one, run `tofu taint` on it and plan again";

/** Refuses a replacement if none of its causes shows that the user wants one. */
function refuseUnaskedReplacement(draft: PlanDraft, fields: Fields, request: PlanRequest): void {
  const objection = (name: string, spec: Spec): string | undefined => {
    if (spec.replacesOnRequest && draft.deletesFirst) return ON_REQUEST;
    const [found, member] = doubtfulZero(spec, request.config[name], request.prior?.[name], [name]) ?? [];
    const subject = member ? `has an empty ${member}` : "is empty";
    return found ? `${subject}, which would replace the object. If you mean that, omit it or write null` : undefined;
  };
  const causes = Object.entries(fields).filter(([name]) => draft.replacing.has(name));
  const objections = causes.flatMap(([name, { spec }]) => {
    const text = objection(name, spec);
    return text ? [{ name, text }] : [];
  });
  if (objections.length === causes.length) for (const { name, text } of objections) draft.refuse(name, text);
}

export const ONLY_RECORDED = "is only recorded in the state, and nothing is sent for it";
const NOT_CHECKED = "The cloud does not show all of it, so check that the object has this value. A later change counts";

/** Compares a configuration with the prior state. It is pure: it never reaches the cloud. */
export function plan(definition: ResourceDefinition, request: PlanRequest): Plan {
  const { fields } = definition;
  const { config, prior } = request;
  const draft = new PlanDraft(fields, request);
  const { values, diagnostics } = draft;
  // The hooks do not see a hidden argument change, since there is nothing to compare it with.
  const hidden = new Map(stillHidden(fields, request).map((name) => [name, values[name] ?? null]));
  draft.keep(...hidden.keys());
  definition.plan?.(draft);
  const isSent = (name: string): boolean => draft.sends(name);
  const features = (): FeatureUse[] => [
    ...(definition.needs && !prior ? [{ feature: definition.needs }] : []),
    ...draft.features,
    ...Object.entries(fields).flatMap(([name, { spec }]) =>
      !prior || isSent(name) ? featuresOf(name, spec, config[name]) : [],
    ),
  ];
  if (!prior) return { planned: values, replace: [], recorded: [], features: features(), diagnostics };

  for (const [name, value] of hidden) {
    values[name] = value;
    draft.recordOnly(name);
  }
  const changed = Object.entries(fields).filter(([name]) => draft.changed(name));
  if (changed.length === 0) return { planned: prior, replace: [], recorded: [], features: [], diagnostics };
  for (const [name, { spec }] of changed) {
    if (!isSent(name)) continue;
    if (needsReplacement(spec, values[name], prior[name])) draft.replace(name);
    else if (isUndecided(spec, values[name], prior[name])) draft.postpone(name);
  }
  refuseUnaskedReplacement(draft, fields, request);
  if (draft.replacing.size === 0) for (const name of draft.postponed) draft.warn(name, POSTPONED);
  const followers = Object.entries(fields).filter(
    ([name, { spec }]) => spec.follows?.some(isSent) && !draft.changed(name) && !isStated(spec, config[name]),
  );
  const recorded = changed.map(([name]) => name).filter((name) => !isSent(name));
  for (const [name] of followers) values[name] = UNKNOWN;
  for (const name of draft.replacing.size === 0 ? recorded : []) {
    const isUnchecked = hidden.has(name) || isUnconfirmed(request.privateState, name);
    draft.warn(name, isUnchecked ? `${ONLY_RECORDED}. ${NOT_CHECKED}` : ONLY_RECORDED);
  }
  return { planned: values, replace: [...draft.replacing], recorded, features: features(), diagnostics };
}
