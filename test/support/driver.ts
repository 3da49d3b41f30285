// Drives the provider in this process, with the calls that an engine makes and in an engine's order.
// Types are named without "openstack_", and configurations are plain objects that may hold UNKNOWN.
import { isDeepStrictEqual } from "node:util";
import { expect, onTestFinished } from "vitest";
import { decode, encode } from "../../src/provider/codec.ts";
import { providerBlock } from "../../src/provider/provider-block.ts";
import { Provider } from "../../src/provider/service.ts";
import { type Diagnostic, Diagnostic_Severity } from "../../src/provider/wire/generated/tfplugin6.ts";
import { dataSources, ephemeralResources, resources } from "../../src/resources/index.ts";
import type { Fault, LoggedRequest } from "../../src/sandbox/index.ts";
import type { Fields, Spec } from "../../src/schema/field.ts";
import { holdsUnknown, isRecord, isUnknown, isZero } from "../../src/schema/values.ts";
import { type Env, type TestCloud, testCloud, type User } from "./cloud.ts";
import type { Json } from "./http.ts";

export { UNKNOWN } from "../../src/schema/values.ts";

/** Diagnostics as "summary: detail". */
interface Report {
  errors: string[];
  warnings: string[];
}

interface Plan extends Report {
  action: "none" | "create" | "update" | "replace";
  /** The fields whose planned value differs from the state, sorted. */
  changed: string[];
  planned: Json;
}

const NOTHING = new Uint8Array();
const CAPABILITIES = { writeOnlyAttributesAllowed: true };
const isError = ({ severity }: Diagnostic): boolean => severity === Diagnostic_Severity.ERROR;

/** Runs calls until one reports an error, as an engine does. */
async function reporting(calls: (note: (reply: { diagnostics: Diagnostic[] }) => void) => Promise<void>) {
  const report: Report = { errors: [], warnings: [] };
  await calls(({ diagnostics }) => {
    for (const diagnostic of diagnostics) {
      const { summary, detail } = diagnostic;
      expect(detail).not.toContain("fault in Stackwright");
      report[isError(diagnostic) ? "errors" : "warnings"].push(`${summary}: ${detail}`);
    }
    if (report.errors.length > 0) throw report;
  }).catch((thrown) => {
    if (thrown !== report) throw thrown;
  });
  return report;
}

function orThrow<R extends Report>(report: R): R {
  if (report.errors.length > 0) throw new Error(report.errors.join("\n"));
  return report;
}

function encodeConfig(fields: Fields, config: Json) {
  const misspelt = Object.keys(config).filter((name) => !(name in fields));
  if (misspelt.length > 0) throw new Error(`there is no argument ${misspelt.join(", ")}`);
  return encode(fields, config);
}

/** Whether `actual` bears out every known part of `planned`. If `loosely`, null and a zero value count as one. */
function bearsOut({ shape }: Spec, planned: Json, actual: Json, loosely: boolean): boolean {
  if (isUnknown(planned) || (loosely && isZero(planned) && isZero(actual))) return true;
  if (shape.kind === "object" && isRecord(planned) && isRecord(actual)) {
    return contradictions(shape.fields, planned, actual, loosely).length === 0;
  }
  if (!("of" in shape) || !planned || !actual || isUnknown(actual)) return planned === actual;
  const fits = (one: Json, other: Json): boolean => bearsOut(shape.of, one, other, loosely);
  if (shape.kind === "set") {
    const found = planned.every((one) => actual.some((other) => fits(one, other)));
    return found && actual.every((other) => planned.some((one) => fits(one, other)));
  }
  const keys = Object.keys(planned);
  return keys.length === Object.keys(actual).length && keys.every((key) => fits(planned[key], actual[key]));
}

function contradictions(fields: Fields, planned: Json, actual: Json, loosely: boolean): string[] {
  return Object.entries(fields)
    .filter(([name, { spec }]) => !bearsOut(spec, planned[name], actual[name], loosely))
    .map(([name]) => `${name}: ${JSON.stringify(planned[name])} became ${JSON.stringify(actual[name])}`);
}

/** The engines refuse a plan or a state that holds a write-only value. */
function decodeKept(fields: Fields, value: Json): Json {
  const values = decode(fields, value);
  const kept = Object.keys(values ?? {}).filter((name) => fields[name].spec.writeOnly && values?.[name] !== null);
  expect(kept, "write-only values").toEqual([]);
  return values;
}

/** One resource instance. A method throws on an error diagnostic; its `try` variant returns it. */
export class Instance {
  /** Undefined while there is no object. */
  state: Json;
  tainted = false;
  #private: Uint8Array = NOTHING;
  readonly #provider: Provider;
  readonly #typeName: string;
  readonly #fields: Fields;

  constructor(provider: Provider, type: string) {
    this.#provider = provider;
    this.#typeName = `openstack_${type}`;
    const definition = resources.get(this.#typeName);
    if (!definition) throw new Error(`there is no resource ${type}`);
    this.#fields = definition.fields;
  }

  get id(): string {
    return this.state?.id;
  }

  /** The same instance in a later run, such as one after a stop. */
  in(driver: Driver): Instance {
    const next = new Instance(driver.provider, this.#typeName.replace("openstack_", ""));
    next.#private = this.#private;
    return Object.assign(next, { state: this.state, tainted: this.tainted });
  }

  async import(id: string): Promise<this> {
    const importing = await reporting(async (note) => {
      const reply = await this.#provider.importResourceState({ typeName: this.#typeName, id });
      note(reply);
      this.#store(reply.importedResources[0].state, reply.importedResources[0].private);
      await this.#refresh(note);
    });
    orThrow(importing);
    return this;
  }

  async refresh(): Promise<Report> {
    return orThrow(await reporting((note) => this.#refresh(note)));
  }

  async plan(config: Json): Promise<Plan> {
    return orThrow(await this.tryPlan(config));
  }

  /** Validates, refreshes and plans. */
  async tryPlan(config: Json): Promise<Plan> {
    let plan: Json;
    const report = await reporting(async (note) => {
      await this.#refresh(note);
      plan = await this.#plan(config, this.tainted ? undefined : this.state, note);
      if (this.tainted && this.state) plan.action = "replace";
    });
    return { action: plan?.action, changed: plan?.changed, planned: plan?.planned, ...report };
  }

  async apply(config: Json, saved?: Plan): Promise<this> {
    orThrow(await this.tryApply(config, saved));
    return this;
  }

  /** Plans and applies. A saved plan is applied with no refresh, and `config` gives what it had as unknown. */
  async tryApply(config: Json, saved?: Plan): Promise<Report> {
    const first = saved ?? (await this.tryPlan(config));
    if (first.errors.length > 0 || first.action === "none") return first;
    return reporting(async (note) => {
      if (first.action === "replace") await this.#destroy(note);
      const final = await this.#plan(config, this.state, note);
      expect(final.action, "the final plan's action").not.toBe("replace");
      expect(contradictions(this.#fields, first.planned, final.planned, false), "the final plan").toEqual([]);
      if (final.action === "none") return;
      const reply = await this.#write(final.planned, config, final.private);
      this.tainted = final.action === "create" && this.state !== undefined;
      // The engines keep no private state for a tainted object.
      if (this.tainted && reply.diagnostics.some(isError)) this.#private = NOTHING;
      expect(holdsUnknown(this.state), "an unknown value in the state").toBe(false);
      note(reply);
      this.tainted = false;
      expect(contradictions(this.#fields, final.planned, this.state, true), "the result").toEqual([]);
    });
  }

  /** Asserts that a plan is empty. */
  async settles(config: Json): Promise<void> {
    const { action, changed } = await this.plan(config);
    expect({ action, changed }).toEqual({ action: "none", changed: [] });
  }

  /** Asserts that a plan updates in place, applies it, and asserts that the next is empty. Gives the plan. */
  async updates(config: Json): Promise<Plan> {
    const plan = await this.plan(config);
    expect(plan.action, `the plan for ${plan.changed}`).toBe("update");
    await this.apply(config, plan);
    await this.settles(config);
    return plan;
  }

  async destroy(): Promise<void> {
    orThrow(await this.tryDestroy());
  }

  tryDestroy({ refresh = true } = {}): Promise<Report> {
    return reporting(async (note) => {
      if (refresh) await this.#refresh(note);
      if (this.state) await this.#destroy(note);
    });
  }

  #store(state: Json, remembered: Uint8Array): void {
    this.state = decodeKept(this.#fields, state);
    this.#private = this.state ? remembered : NOTHING;
    this.tainted &&= this.state !== undefined;
  }

  async #refresh(note): Promise<void> {
    if (!this.state) return;
    const typeName = this.#typeName;
    const rawState = { json: Buffer.from(JSON.stringify(this.state)), flatmap: {} };
    const version = resources.get(typeName)?.upgrades?.length ?? 0;
    const upgrade = await this.#provider.upgradeResourceState({ typeName, version, rawState });
    note(upgrade);
    const currentState = upgrade.upgradedState;
    const read = await this.#provider.readResource({ typeName, currentState, private: this.#private });
    note(read);
    this.#store(read.newState, read.private);
  }

  async #plan(values: Json, prior: Json, note): Promise<Json> {
    const [typeName, fields] = [this.#typeName, this.#fields];
    const config = encodeConfig(fields, values);
    note(await this.#provider.validateResourceConfig({ typeName, config, clientCapabilities: CAPABILITIES }));
    const ask = async (priorState: Json) => {
      const request = { typeName, config, proposedNewState: config, priorPrivate: this.#private };
      const reply = await this.#provider.planResourceChange({ ...request, priorState: encode(fields, priorState) });
      note(reply);
      return { ...reply, planned: decodeKept(fields, reply.plannedState) };
    };
    const { planned, plannedPrivate, requiresReplace } = await ask(prior);
    const changed = Object.keys(fields).filter((name) => !isDeepStrictEqual(planned[name], prior?.[name] ?? null));
    const plan = { planned, changed: changed.sort(), private: plannedPrivate };
    if (!prior) return { ...plan, action: "create" };
    if (requiresReplace.some(({ steps }) => changed.includes(String(steps[0].attributeName)))) {
      return { ...plan, action: "replace", planned: (await ask(undefined)).planned };
    }
    return { ...plan, action: changed.length > 0 ? "update" : "none" };
  }

  async #write(planned: Json, config: Json, plannedPrivate: Uint8Array) {
    const [priorState, plannedState, sent] = [this.state, planned, config].map((each) => encode(this.#fields, each));
    const request = { typeName: this.#typeName, priorState, plannedState, config: sent, plannedPrivate };
    const reply = await this.#provider.applyResourceChange(request);
    this.#store(reply.newState, reply.private);
    return reply;
  }

  async #destroy(note): Promise<void> {
    note(await this.#write(undefined, undefined, this.#private));
    expect(this.state, "the state after a delete").toBeUndefined();
  }
}

/** One run of one provider. `mark`, `requests`, `writes` and `inject` need a sandbox. */
export class Driver {
  readonly provider: Provider;
  readonly sandbox: NonNullable<TestCloud["sandbox"]>;
  #mark: LoggedRequest | undefined;

  constructor(provider: Provider, sandbox: TestCloud["sandbox"]) {
    this.provider = provider;
    this.sandbox = sandbox as Driver["sandbox"];
    this.mark();
  }

  resource(type: string): Instance {
    return new Instance(this.provider, type);
  }

  create(type: string, config: Json): Promise<Instance> {
    return this.resource(type).apply(config);
  }

  import(type: string, id: string): Promise<Instance> {
    return this.resource(type).import(id);
  }

  /** An instance with these attributes in its state file, and nothing in its private state. */
  open(type: string, state: Json): Instance {
    return Object.assign(this.resource(type), { state });
  }

  async data(type: string, values: Json): Promise<Json> {
    const typeName = `openstack_${type}`;
    const { fields } = dataSources.get(typeName) as Json;
    const config = encodeConfig(fields, values);
    let state: Json;
    const reading = await reporting(async (note) => {
      note(await this.provider.validateDataResourceConfig({ typeName, config }));
      const reply = await this.provider.readDataSource({ typeName, config });
      note(reply);
      state = decode(fields, reply.state);
    });
    orThrow(reading);
    return state;
  }

  async ephemeral(type: string, values: Json = {}): Promise<Json> {
    const typeName = `openstack_${type}`;
    const { fields } = ephemeralResources.get(typeName) as Json;
    const config = encodeConfig(fields, values);
    let result: Json;
    const opening = await reporting(async (note) => {
      note(await this.provider.validateEphemeralResourceConfig({ typeName, config }));
      const reply = await this.provider.openEphemeralResource({ typeName, config });
      note(reply);
      result = decode(fields, reply.result);
    });
    orThrow(opening);
    return result;
  }

  async stop(): Promise<void> {
    await this.provider.stopProvider();
  }

  mark(): void {
    this.#mark = this.sandbox?.requests.at(-1);
  }

  /** What anyone has asked of the cloud since the mark, or since this driver began. */
  requests(): LoggedRequest[] {
    const { requests } = this.sandbox;
    return requests.slice(requests.lastIndexOf(this.#mark as LoggedRequest) + 1);
  }

  /** The requests that are neither reads nor logins. */
  writes(): LoggedRequest[] {
    return this.requests().filter(({ method, path }) => !/GET|HEAD/.test(method) && !path.endsWith("/auth/tokens"));
  }

  /** The fault ends with the test, or earlier by the returned function. */
  inject(fault: Fault): () => void {
    const remove = this.sandbox.inject(fault);
    onTestFinished(remove);
    return remove;
  }
}

interface DriverOptions {
  /** The provider block. */
  provider?: Json;
  user?: User;
  /** Laid over the user's OS_* variables. */
  env?: Partial<Env>;
  /** A sandbox of the test's own, in place of the file's cloud. */
  sandbox?: TestCloud["sandbox"];
  stallMs?: number;
}

export async function driver({ provider: block = {}, user, env, sandbox, stallMs }: DriverOptions = {}) {
  const cloud = sandbox ? { sandbox, env: sandbox.env as TestCloud["env"] } : await testCloud();
  const backoffMs = cloud.sandbox ? 1 : undefined;
  const provider = new Provider({ env: { ...cloud.env(user), ...env }, backoffMs, stallMs });
  const config = encodeConfig(providerBlock.fields, block);
  const configuring = await reporting(async (note) => {
    note(await provider.validateProviderConfig({ config }));
    note(await provider.configureProvider({ terraformVersion: "1.11.0", config }));
  });
  orThrow(configuring);
  return new Driver(provider, cloud.sandbox);
}
