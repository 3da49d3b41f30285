// Replaces the scenario's checks, and only records what happens. `compare.ts` compares the recordings afterwards.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type ExpectStatic, inject } from "vitest";
import { Connection } from "../../src/cloud/connection.ts";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { holdsUnknown } from "../../src/schema/values.ts";
import { record, type Sample } from "../compat/replay.ts";
import { Judge } from "../support/judge.ts";
import { objectType } from "../support/objects/index.ts";
import type { ScenarioContext } from "../support/scenario-context.ts";
import { lookAt } from "./closer-look.ts";
import { load, type Observed, save, wentWrong } from "./recording.ts";
import type { SharedWorkspace } from "./shared-workspace.ts";

/** Ends a scenario that has nothing more to compare. */
const NOTHING_TO_COMPARE = Symbol("enough");

export class Recorder extends Judge {
  readonly #shared: SharedWorkspace;
  readonly #context: ScenarioContext;
  /** Ours plays only the steps that the peer got through. */
  readonly #playable: number;

  constructor(expect: ExpectStatic, shared: SharedWorkspace, context: ScenarioContext) {
    super(expect, shared, context);
    this.#shared = shared;
    this.#context = context;
    const { title, side, stepCount } = Object.assign(shared.recording, { name: context.name });
    const peer = side === "ours" ? load(inject("sideBySide").recordings, title, "peer") : undefined;
    this.#playable = peer?.steps.filter((step) => !wentWrong(step)).length ?? stepCount;
  }

  override async checks(): Promise<void> {}
  override async settles(): Promise<void> {}
  override async lists(): Promise<void> {}
  override async imports(): Promise<void> {}
  override async toleratesStaleState(): Promise<void> {}
  override async recovers(): Promise<void> {
    throw NOTHING_TO_COMPARE;
  }

  override async fails(): Promise<void> {
    await this.#apply(true);
  }

  override async applies(label: string): Promise<void> {
    const step = await this.#apply(false);
    if (wentWrong(step)) throw NOTHING_TO_COMPARE;
    for (const instance of step.instances.filter(({ managed }) => managed)) {
      step.objects[instance.address] = await lookAt(this.#context.http, instance);
    }
    step.plans.peer = await this.#shared.with("peer").planned();
    if (this.#shared.recording.side === "ours") return;
    step.plans.ours = await this.#shared.with("ours").planned();
    await this.#sample(label, step);
  }

  /** Ours destroys what either made, which is one more way for it to open the peer's state. */
  override async destroys(): Promise<void> {
    this.failures.splice(0, Infinity, ...this.failures.filter((failure) => failure !== NOTHING_TO_COMPARE));
    const { recording } = this.#shared;
    save(inject("sideBySide").recordings, recording);
    const last = recording.steps.at(-1);
    if (last?.outcome === "failed") await this.#removeForgotten(last).catch((error) => this.failures.push(error));
    // A scenario that ends early may not have lifted a protection yet.
    for (const { type, attributes } of this.#shared.instances().filter((it) => it.managed && it.attributes.protected)) {
      const { service, remove } = objectType(type);
      await remove(this.#context.http(service), attributes);
    }
    this.#shared.write("main.tf", "");
    this.#shared.with("ours");
    await super.destroys();
  }

  async #apply(mustFail: boolean): Promise<Observed> {
    const { recording, folder } = this.#shared;
    if (recording.steps.length >= this.#playable) throw NOTHING_TO_COMPARE;
    const { ok, wrote, errors, changes } = await this.#shared.with(recording.side).apply();
    const step: Observed = {
      hcl: readFileSync(join(folder, "main.tf"), "utf8"),
      mustFail,
      outcome: ok ? "applied" : wrote ? "failed" : "refused",
      errors,
      actions: changes,
      instances: this.#shared.instances(),
      objects: {},
      plans: {},
      samples: [],
    };
    recording.steps.push(step);
    return step;
  }

  async #sample(label: string, { instances, actions, samples }: Observed): Promise<void> {
    const { env, configs, recording } = this.#shared;
    const connection = await Connection.open({}, { env: { ...cleanEnvironment(), ...env } });
    const { userId, projectId } = await connection.identity();
    for (const { type, name, address, attributes, private: held = "" } of instances) {
      const config = configs.get(`${type} ${attributes.id}`);
      if (!actions[address] || !config || holdsUnknown(config)) continue;
      const sample: Sample = {
        type,
        from: `${recording.title}, ${label}, ${name}`,
        created: actions[address] !== "update",
        config,
        state: attributes,
        private: JSON.parse(Buffer.from(held, "base64").toString() || "null"),
        login: { userId, projectId },
        replies: {},
      };
      await record(sample, connection);
      samples.push(sample);
    }
    await connection.close();
  }

  /** Upstream forgets an object whose create fails halfway. It bears the run's name, and no file knows its id. */
  async #removeForgotten({ hcl, instances, actions }: Observed): Promise<void> {
    const { http, name } = this.#context;
    const known = hcl + JSON.stringify(instances.map(({ attributes }) => attributes.id));
    const missing = Object.keys(actions).filter((each) => !instances.some(({ address }) => address === each));
    for (const type of new Set(missing.map((address) => address.replace(/\..*/, "")))) {
      const { service, list, remove } = objectType(type);
      for (const each of (await list?.(http(service))) ?? []) {
        const isOurs = `${each.name} ${each.description}`.includes(name);
        if (isOurs && each.id && !known.includes(each.id)) await remove(http(service), each);
      }
    }
  }
}
