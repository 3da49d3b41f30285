// The checks that every scenario gets. Most are soft, so one run reports all that is wrong and still cleans up.

import { isDeepStrictEqual } from "node:util";
import type { ExpectStatic } from "vitest";
import { resources } from "../../src/services/index.ts";
import type { Env, Json } from "./http.ts";
import { checkIdentities } from "./identities.ts";
import { findListed, projectOf } from "./listed.ts";
import { objectType } from "./objects/index.ts";
import { fetchObject, instanceNamed, type ScenarioContext } from "./scenario-context.ts";
import { checkStaleState } from "./stale-state.ts";
import type { Step } from "./step.ts";
import { unexpectedInconsistencies } from "./tolerated.ts";
import type { Instance, Run, Workspace } from "./workspace.ts";

const identity = ({ type, attributes }: Instance): string => `${type} ${attributes.id}`;

export class Judge {
  /** What was thrown, kept until the scenario has cleaned up. */
  readonly failures: unknown[] = [];
  /** What an apply has left in the state, with "data." before a data source. */
  readonly typesRun = new Set<string>();
  readonly #expect: ExpectStatic;
  readonly #workspace: Workspace;
  readonly #context: ScenarioContext;
  readonly #typesSeen = new Set<string>();
  /** By address, as the last lists gave them. */
  readonly #importIds = new Map<string, string>();
  #destroyed: Instance[] = [];

  constructor(expect: ExpectStatic, workspace: Workspace, context: ScenarioContext) {
    this.#expect = expect;
    this.#workspace = workspace;
    this.#context = context;
  }

  #managed(): Instance[] {
    const instances = this.#workspace.instances().filter((instance) => instance.managed);
    for (const { type } of instances) this.#typesSeen.add(type);
    return instances;
  }

  #isConsistent(label: string, run: Run, importing = false): void {
    const found = unexpectedInconsistencies(run.log, this.#workspace.instances(), importing);
    this.#expect.soft(found, `${label}: the engine tolerated an inconsistency`).toEqual([]);
  }

  async #apply(label: string): Promise<Run> {
    const run = await this.#workspace.apply();
    if (!run.ok) throw new Error(`${label}: the apply failed\n${run.errors.join("\n\n")}`);
    this.#isConsistent(label, run);
    for (const { type, managed } of this.#workspace.instances()) this.typesRun.add(managed ? type : `data.${type}`);
    return run;
  }

  async #plansOnly(label: string, run: Run, expected: Run["changes"], importing = false): Promise<void> {
    this.#expect.soft(run.errors, `${label}: the plan failed`).toEqual([]);
    if (!run.ok) return;
    const surprising = Object.entries(run.changes).some(([address, action]) => expected[address] !== action);
    const shown = surprising ? await this.#workspace.showPlan() : "";
    this.#expect.soft(run.changes, `${label}: unexpected plan\n${shown}`).toEqual(expected);
    this.#isConsistent(label, run, importing);
  }

  async #existing(instances: Instance[]): Promise<string[]> {
    const objects = await Promise.all(instances.map((instance) => fetchObject(this.#context.http, instance)));
    return instances.filter((_, index) => objects[index]).map(identity);
  }

  async #remove({ type, attributes }: Instance): Promise<void> {
    const { service, remove } = objectType(type);
    await remove(this.#context.http(service), attributes);
  }

  async applies(label: string, step: Step<never>): Promise<void> {
    const { soft } = this.#expect;
    const before = this.#managed();
    const { changes, warnings } = await this.#apply(label);
    const after = this.#managed();
    const planned = (action: string): string[] =>
      after.filter(({ address }) => changes[address] === action).map(({ name }) => name);

    if (step.unchanged) soft(changes, `${label}: must plan nothing`).toEqual({});
    else if (after.length > 0) soft(changes, `${label}: must plan something`).not.toEqual({});
    soft(planned("replace").sort(), `${label}: replacements`).toEqual((step.replaces ?? []).toSorted());
    soft(planned("update"), `${label}: updates in place`).toEqual(this.#expect.arrayContaining(step.updates ?? []));
    if (step.warning) soft(warnings.join("\n"), `${label}: warnings`).toMatch(step.warning);

    const kept = new Set(after.map(identity));
    const dropped = before.filter((instance) => !kept.has(identity(instance)));
    const unannounced = dropped.filter(({ address }) => (changes[address] ?? "update") === "update");
    soft(unannounced.map(identity), `${label}: ids changed without a replacement`).toEqual([]);
    soft(await this.#existing(dropped), `${label}: left the state but not the cloud`).toEqual([]);
  }

  async fails(label: string, step: Step<never>): Promise<void> {
    const { soft } = this.#expect;
    const run = await this.#workspace.apply();
    soft(run.ok, `${label}: must fail`).toBe(false);
    for (const pattern of [step.refused ?? step.error ?? []].flat()) {
      soft(run.errors.join("\n\n"), `${label}: errors`).toMatch(pattern);
    }
    if (step.refused) soft(run.wrote, `${label}: must fail before any write`).toBe(false);
  }

  async checks(label: string, check: () => unknown): Promise<void> {
    try {
      await check();
    } catch (error) {
      if (error instanceof Error) error.message = `${label}: ${error.message}`;
      this.failures.push(error);
    }
  }

  async settles(label: string): Promise<void> {
    await this.#plansOnly(`after ${label}`, await this.#workspace.plan(), {});
  }

  /** Each managed object must be in its type's list once, but for the `unlisted`, which must not be. So must its identity. */
  async lists(label: string, env: Env, unlisted: string[] = []): Promise<void> {
    const { soft } = this.#expect;
    this.#importIds.clear();
    const listed = await findListed(env, this.#managed());
    const found = [...listed].flatMap(([instance, entries]) => (entries.length > 0 ? instance : []));
    soft(await checkIdentities(env, found), `${label}: identities`).toEqual([]);
    for (const [instance, entries] of listed) {
      const { address, name } = instance;
      soft(entries.length, `${label}: times that ${address} is listed`).toBe(unlisted.includes(name) ? 0 : 1);
      const [entry] = entries;
      if (!entry) continue;
      const project = projectOf(instance);
      if (project && entry.projectId) soft(entry.projectId, `${label}: the project of ${address}`).toBe(project);
      this.#importIds.set(address, entry.importId ?? entry.id);
    }
  }

  /** It follows `lists`, which gives the ids. */
  async imports(label: string, importIds: Record<string, (state: Json) => string> = {}): Promise<void> {
    const ids = this.#managed().map(({ address, name, attributes }) => [
      address,
      importIds[name]?.(attributes) ?? this.#importIds.get(address) ?? attributes.id,
    ]);
    const expected = Object.fromEntries(ids.map(([address]) => [address, "import"]));
    await this.#workspace.planImport(Object.fromEntries(ids), async (run) => {
      const recording = Object.values(run.changes).includes("update") ? await this.#onlyRecording(run) : [];
      const updates = Object.fromEntries(recording.map((address) => [address, "update"]));
      await this.#plansOnly(`import after ${label}`, run, { ...expected, ...updates }, true);
    });
  }

  /** The updates in the last plan that change only provider-only arguments, or what a warning says is only recorded. */
  async #onlyRecording({ warnings }: Run): Promise<string[]> {
    const { resource_changes } = JSON.parse((await this.#workspace.engine("show", "-json", "last.plan")).stdout);
    const onlyRecords = ({ address, type, change: { actions, before, after } }: Json): boolean =>
      actions.join() === "update" &&
      Object.entries(resources.get(type)?.fields ?? {}).every(
        ([name, { spec }]) =>
          isDeepStrictEqual(before[name], after[name]) ||
          spec.providerOnly ||
          spec.mode === "computed" ||
          warnings.some((text) => text.includes(`\n${name} is only recorded`) && text.split("\n").includes(address)),
      );
    return resource_changes.filter(onlyRecords).map(({ address }: Json) => address);
  }

  async recovers(names: string[]): Promise<void> {
    const named = (): Instance[] => names.map((name) => instanceNamed(this.#workspace, name));
    const victims = named();
    for (const victim of victims) await this.#remove(victim);
    await this.#expect.poll(() => this.#existing(victims), { timeout: 120_000, interval: 250 }).toEqual([]);
    await this.#apply("recovery from an outside delete");
    this.#expect.soft(await this.#existing(named()), "brought back").toEqual(named().map(identity));
  }

  async destroys(): Promise<void> {
    const before = this.#managed();
    this.#destroyed = before;
    if (before.length === 0) return;
    const { soft } = this.#expect;
    soft((await this.#workspace.destroy()).errors, "the destroy failed").toEqual([]);
    soft(this.#managed().map(identity), "in the state after the destroy").toEqual([]);
    soft(await this.#existing(before), "in the cloud after the destroy").toEqual([]);
    await this.#sweep(this.#managed());
  }

  /** It follows `destroys`. Whoever still holds the state from before must be able to plan and to destroy. */
  async toleratesStaleState(env: Env): Promise<void> {
    this.#expect.soft(await checkStaleState(env, this.#destroyed), "the state from before the destroy").toEqual([]);
  }

  /** A failed destroy must not leave objects in a real cloud. Each pass deletes what nothing uses any more. */
  async #sweep(left: Instance[]): Promise<void> {
    const refused: Instance[] = [];
    for (const instance of left) await this.#remove(instance).catch(() => refused.push(instance));
    if (refused.length < left.length) await this.#sweep(refused);
  }

  /** Finds what bears the scenario's name though no state ever held it, such as a create that was sent twice. */
  async findsNoStrays(): Promise<void> {
    const { name, http } = this.#context;
    const lists = [...this.#typesSeen].map(objectType).map(({ service, list }) => list?.(http(service)) ?? []);
    const strays = (await Promise.all(lists))
      .flat()
      .filter((each) => `${each.name} ${each.description}`.includes(name));
    this.#expect(
      strays.map((each) => `${each.name} ${each.id}`),
      "left in the cloud",
    ).toEqual([]);
  }
}
