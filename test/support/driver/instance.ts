import { isDeepStrictEqual } from "node:util";
import { expect } from "vitest";
import { encode } from "../../../src/provider/codec.ts";
import { encodeIdentity } from "../../../src/provider/identity.ts";
import type { Provider } from "../../../src/provider/service.ts";
import type { Fields } from "../../../src/schema/spec.ts";
import { holdsUnknown } from "../../../src/schema/values.ts";
import { resources } from "../../../src/services/index.ts";
import type { Json } from "../http.ts";
import { encodeConfig, isError, orThrow, type Report, reporting } from "./calls.ts";
import { contradictions, decodeKept } from "./consistency.ts";
import { decodeIdentity } from "./list.ts";

interface Plan extends Report {
  action: "none" | "create" | "update" | "replace";
  /** The fields whose planned value differs from the state, sorted. */
  changed: string[];
  planned: Json;
}

const NOTHING = new Uint8Array();
const CAPABILITIES = { writeOnlyAttributesAllowed: true };

/** One resource instance. A method throws on an error diagnostic; its `try` variant returns it. */
export class Instance {
  /** Undefined while there is no object. */
  state: Json;
  /** As an engine keeps it: each reply replaces it. */
  identity: Json;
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
  in(driver: { provider: Provider }): Instance {
    const next = new Instance(driver.provider, this.#typeName.replace("openstack_", ""));
    next.#private = this.#private;
    return Object.assign(next, { state: this.state, identity: this.identity, tainted: this.tainted });
  }

  /** Replaces what the provider keeps in private state. */
  remembering(privateState: Json): this {
    this.#private = Buffer.from(JSON.stringify({ stackwright: privateState }));
    return this;
  }

  /** It takes an import id or an identity. */
  async import(by: string | Json): Promise<this> {
    const importing = await reporting(async (note) => {
      const named = typeof by === "string" ? { id: by } : { id: "", identity: encodeIdentity(by) };
      const reply = await this.#provider.importResourceState({ typeName: this.#typeName, ...named });
      note(reply);
      this.#store(
        reply.importedResources[0].state,
        reply.importedResources[0].private,
        reply.importedResources[0].identity,
      );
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

  #held(): Json {
    return this.identity && encodeIdentity(this.identity);
  }

  #store(state: Json, remembered: Uint8Array, identity: Json): void {
    this.identity = decodeIdentity(identity);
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
    const read = await this.#provider.readResource({
      typeName,
      currentState,
      private: this.#private,
      currentIdentity: this.#held(),
    });
    note(read);
    this.#store(read.newState, read.private, read.newIdentity);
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
    const request = {
      typeName: this.#typeName,
      priorState,
      plannedState,
      config: sent,
      plannedPrivate,
      plannedIdentity: this.#held(),
    };
    const reply = await this.#provider.applyResourceChange(request);
    this.#store(reply.newState, reply.private, reply.newIdentity);
    return reply;
  }

  async #destroy(note): Promise<void> {
    note(await this.#write(undefined, undefined, this.#private));
    expect(this.state, "the state after a delete").toBeUndefined();
  }
}
