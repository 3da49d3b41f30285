// One create, update or delete, which can be made again and again from the same starting point.
import type { ConnectionOptions } from "../../src/cloud/connection.ts";
import { decode } from "../../src/provider/codec.ts";
import { Provider } from "../../src/provider/service.ts";
import * as wire from "../../src/provider/wire/generated/tfplugin6.ts";
import type { Fault, LoggedRequest, Sandbox, Snapshot } from "../../src/sandbox/index.ts";
import { sameMeaning } from "../../src/schema/meaning.ts";
import type { Fields } from "../../src/schema/spec.ts";
import { resources } from "../../src/services/index.ts";
import type { Json } from "../support/http.ts";
import { lookAlikesIn, mayLackProof } from "../support/proof.ts";
import { Likeness, surplus } from "./compare-objects.ts";
import { STALL_MS, shapeOf } from "./faults.ts";
import type { Finding } from "./tally.ts";

/** A run that waits for something that never comes is stopped, and so fails, long before its own timeout. */
const HUNG_MS = 40_000;

export interface Setting {
  sandbox: Sandbox;
  options: ConnectionOptions;
  configure: wire.ConfigureProvider_Request;
}

export interface Result {
  reply: wire.ApplyResourceChange_Response;
  errors: string[];
  state: Json;
  requests: LoggedRequest[];
  cloud: Snapshot;
  /** What a refresh changes in the state, and what the plan after it would change. */
  unsettled: string[];
  /** The error names a look-alike, and its import command works. */
  imported: boolean;
}

const errorsIn = ({ diagnostics }: { diagnostics: wire.Diagnostic[] }): string[] =>
  diagnostics.filter(({ severity }) => severity === wire.Diagnostic_Severity.ERROR).map(({ detail }) => detail);

/** Actions such as a reboot leave no trace in the rows, so they are counted. */
const actionsIn = ({ requests }: Result): string[] =>
  requests.filter(({ accepted, path }) => accepted && /\/(action|import)$/.test(path)).map(shapeOf);

export class Operation {
  readonly name: string;
  readonly type: string;
  readonly before: Snapshot;
  readonly #setting: Setting;
  readonly #request: wire.ApplyResourceChange_Request;
  readonly #fields: Fields;
  readonly #likeness: Likeness;

  constructor(setting: Setting, request: wire.ApplyResourceChange_Request) {
    this.#setting = setting;
    this.#request = request;
    this.type = request.typeName;
    this.#fields = resources.get(request.typeName)?.fields ?? {};
    const [prior, planned] = [request.priorState, request.plannedState].map((each) => decode(this.#fields, each));
    this.name = `${prior ? (planned ? "update" : "delete") : "create"} ${request.typeName}`;
    this.before = setting.sandbox.snapshot();
    this.#likeness = new Likeness(this.before.rows, [prior, planned]);
  }

  /** Puts the cloud back, and makes the call. */
  async run(fault?: Fault, from = this.before): Promise<Result> {
    from.restore();
    this.#setting.sandbox.requests.length = 0;
    return this.apply(fault);
  }

  /** Makes the call on a fresh provider, in the cloud as it is. */
  async apply(fault?: Fault): Promise<Result> {
    const { sandbox, options, configure } = this.#setting;
    const provider = new Provider({ ...options, backoffMs: 1, stallMs: fault?.stall ? STALL_MS : undefined });
    await provider.configureProvider(configure);
    const lift = fault && sandbox.inject(fault);
    const watchdog = setTimeout(() => provider.stopProvider(), HUNG_MS);
    const reply = await provider.applyResourceChange(this.#request);
    clearTimeout(watchdog);
    lift?.();
    const [requests, cloud, errors] = [[...sandbox.requests], sandbox.snapshot(), errorsIn(reply)];
    const state = decode(this.#fields, reply.newState);
    const unsettled = state && errors.length === 0 ? await this.#unsettled(provider, reply) : [];
    const [id] = lookAlikesIn(errors.join());
    const importing = id && (await provider.importResourceState({ typeName: this.type, id }));
    return {
      reply,
      errors,
      state,
      requests,
      cloud,
      unsettled,
      imported: Boolean(importing?.importedResources?.length),
    };
  }

  /** How the `actual` cloud departs from the `expected` one, when both began as `start`. */
  changesSince(start: Snapshot, expected: Snapshot, actual: Snapshot): Finding[] {
    return new Likeness(start.rows, decode(this.#fields, this.#request.plannedState)).compare(
      expected.rows,
      actual.rows,
    );
  }

  /** What is wrong with `actual`, given the result of a run without faults. */
  judge(expected: Result, actual: Result): Finding[] {
    const all = (flaw: Finding["flaw"], details: string[]): Finding[] => details.map((detail) => ({ flaw, detail }));
    // Without proof the object is left for the user to import.
    if (actual.imported && mayLackProof(this.type)) {
      // Barbican gets a payload, metadata and an access list only after the create, so the next apply sends them.
      const isUnfinished = ({ flaw }: Finding): boolean => flaw === "lost updates" && this.type.includes("keymanager");
      return this.#likeness.compare(expected.cloud.rows, actual.cloud.rows).filter((each) => !isUnfinished(each));
    }
    if (actual.errors.length > 0) {
      const left = actual.state ? [] : this.#likeness.compare(this.before.rows, actual.cloud.rows);
      return [...all("failed runs", [actual.errors.join(" ")]), ...left.filter(({ flaw }) => flaw === "orphans")];
    }
    const memories = [expected, actual].map(({ reply }) => ({ private: Buffer.from(reply.private).toString() }));
    // An image's first refresh shows the properties that Glance added, with or without faults.
    const usual = expected.unsettled.filter((change) => change === "a refresh changes properties");
    // A temporary URL's signature and id follow from the clock.
    const settled = ({ state }: Result): Json =>
      state?.url?.includes("temp_url_sig=") ? { ...state, id: null, url: state.url.split("?")[0] } : state;
    const wrong = [
      ...this.#likeness.differences(settled(expected), settled(actual)),
      ...this.#likeness.differences(...memories),
      ...surplus(actual.unsettled, usual),
    ];
    return [
      ...this.#likeness.compare(expected.cloud.rows, actual.cloud.rows),
      ...all("duplicates", surplus(actionsIn(actual), actionsIn(expected))),
      ...all("lost updates", surplus(actionsIn(expected), actionsIn(actual))),
      ...all("wrong states", wrong.length > 0 ? [wrong.join("; ")] : []),
    ];
  }

  async #unsettled(provider: Provider, applied: wire.ApplyResourceChange_Response): Promise<string[]> {
    const { typeName, config } = this.#request;
    const read = await provider.readResource({ typeName, currentState: applied.newState, private: applied.private });
    const prior = { priorState: read.newState, priorPrivate: read.private };
    const plan = await provider.planResourceChange({ typeName, config, proposedNewState: config, ...prior });
    const [saved, fresh, planned] = [applied.newState, read.newState, plan.plannedState].map((each) =>
      decode(this.#fields, each),
    );
    const changes = (step: string, from: Json, to: Json): string[] =>
      Object.keys(this.#fields)
        .filter((name) => !sameMeaning(this.#fields[name].spec, from?.[name], to?.[name]))
        .map((name) => `${step} changes ${name}`);
    return [
      ...errorsIn(read),
      ...errorsIn(plan),
      ...changes("a refresh", saved, fresh),
      ...changes("the next plan", fresh, planned),
    ];
  }
}
