// Drives the provider in this process, with the calls that an engine makes and in an engine's order.
// Types are named without "openstack_", and configurations are plain objects that may hold UNKNOWN.
import { expect, onTestFinished } from "vitest";
import { decode } from "../../src/provider/codec.ts";
import { providerBlock } from "../../src/provider/provider-block.ts";
import { Provider } from "../../src/provider/service.ts";
import type { Fault, LoggedRequest } from "../../src/sandbox/index.ts";
import { actions, dataSources, ephemeralResources } from "../../src/services/index.ts";
import { type TestCloud, testCloud, type User } from "./cloud.ts";
import { encodeConfig, orThrow, reporting } from "./driver/calls.ts";
import { Instance } from "./driver/instance.ts";
import { type ListOptions, list } from "./driver/list.ts";
import type { Env, Json } from "./http.ts";

export { UNKNOWN } from "../../src/schema/values.ts";
export { Instance };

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

  import(type: string, by: string | Json): Promise<Instance> {
    return this.resource(type).import(by);
  }

  /** Asserts that the plan warns of exactly these arguments as only recorded, and that one update without a write settles it. */
  async records(instance: Instance, config: Json, ...names: string[]): Promise<void> {
    const before = this.sandbox && this.writes();
    const { warnings } = await instance.updates(config);
    expect(warnings.flatMap((text) => /(\w+) is only recorded/.exec(text)?.[1] ?? []).sort()).toEqual(names.sort());
    if (before) expect(this.writes()).toEqual(before);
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

  /** Runs an action, and gives its progress messages with its diagnostics. */
  async action(type: string, values: Json) {
    const actionType = `openstack_${type}`;
    const request = { actionType, config: encodeConfig((actions.get(actionType) as Json).fields, values) };
    const progress: string[] = [];
    const report = await reporting(async (note) => {
      note(await this.provider.validateActionConfig(request));
      note(await this.provider.planAction(request));
      for await (const event of this.provider.invokeAction(request)) {
        if (event.progress) progress.push(event.progress.message);
        if (event.completed) note(event.completed);
      }
    });
    return { ...report, progress };
  }

  list(type: string, config: Json = {}, options: ListOptions = {}) {
    return list(this.provider, `openstack_${type}`, config, options);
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
  launch?: ConstructorParameters<typeof Provider>[1];
}

export async function driver({ provider: block = {}, user, env, sandbox, stallMs, launch }: DriverOptions = {}) {
  const cloud = sandbox ? { sandbox, env: sandbox.env as TestCloud["env"] } : await testCloud();
  const backoffMs = cloud.sandbox ? 1 : undefined;
  const provider = new Provider({ env: { ...cloud.env(user), ...env }, backoffMs, stallMs }, launch);
  const config = encodeConfig(providerBlock.fields, block);
  const configuring = await reporting(async (note) => {
    note(await provider.validateProviderConfig({ config }));
    note(await provider.configureProvider({ terraformVersion: "1.11.0", config }));
  });
  orThrow(configuring);
  return new Driver(provider, cloud.sandbox);
}
