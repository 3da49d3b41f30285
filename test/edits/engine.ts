// A folder in which one engine command serves many cases. Each case has a file and a label prefix of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { withDevOverrides } from "../../src/engine-cli/cli-config.ts";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import { findEngine } from "../../src/engine-cli/find-engine.ts";
import { Provider } from "../../src/provider/service.ts";
import type { Json } from "../support/http.ts";
import { warmProvider } from "../support/warm-provider.ts";
import type { Cloud } from "./clouds.ts";

const SOURCE = "terraform-provider-openstack/openstack";
const CRASH = /Plugin did not respond|Plugin error|plugin crashed/;

/** What one command did for one case. */
export interface Result {
  errors: string[];
  /** Actions by address. */
  planned: Record<string, string>;
  deleted: string[];
}

export interface Run {
  /** Whether the plan passed and the engine went on to write. */
  wrote: boolean;
  /** By the case's number. */
  results: Map<number, Result>;
}

export interface Stored {
  /** The case's number, and the object's address there. */
  index: number;
  address: string;
  attributes: Json;
  /** How many objects it depends on, directly or not. */
  depth: number;
}

/** A failure that cannot be laid on one case. */
export class BatchError extends Error {}

export const prefixOf = (index: number): string => `case${index}_`;

/** The case's number and the address that the case itself uses. */
function locate(address: string): [number, string] {
  const [, type, index, label] = address.match(/^(?:openstack_)?(\w+)\.case(\d+)_(\w+)/);
  return [Number(index), `${type}.${label}`];
}

export class Engine {
  readonly #folder: string;
  readonly #cloud: Cloud;

  constructor(folder: string, cloud: Cloud) {
    this.#folder = folder;
    this.#cloud = cloud;
    const required = { terraform: { required_providers: { openstack: { source: SOURCE } } } };
    this.#write("versions.tf.json", JSON.stringify(required));
    mkdirSync(join(folder, "plugins"));
  }

  #write(file: string, content: string): void {
    writeFileSync(join(this.#folder, file), content);
  }

  configure(index: number, hcl: string): void {
    this.#write(`${prefixOf(index)}.tf`, hcl);
  }

  #state(): Json {
    const path = join(this.#folder, "terraform.tfstate");
    return JSON.parse((existsSync(path) && readFileSync(path, "utf8")) || '{"resources": []}');
  }

  objects(): Stored[] {
    return this.#state().resources.flatMap(({ type, name, instances }) => {
      const [index, address] = locate(`${type}.${name}`);
      return instances.map(({ attributes, dependencies = [] }) => ({
        index,
        address,
        attributes,
        depth: dependencies.length,
      }));
    });
  }

  forget(which: (index: number, address: string) => boolean): void {
    const state = this.#state();
    const resources = state.resources.filter(({ type, name }) => !which(...locate(`${type}.${name}`)));
    if (resources.length < state.resources.length) {
      this.#write("terraform.tfstate", JSON.stringify({ ...state, resources }));
    }
  }

  /** Without an executable, our provider serves from this process. The engine is given no registry to ask. */
  async #offer(executable: string | undefined, env: NodeJS.ProcessEnv) {
    const localOnly = { path: "cli.tfrc", text: "provider_installation {}" };
    const plugins = join(this.#folder, "plugins");
    this.#write("cli.tfrc", withDevOverrides([localOnly], executable ? { [SOURCE]: plugins } : {}));
    // The usual pauses stay, because they decide how long a conflict is waited for.
    if (!executable) return warmProvider(SOURCE, env, this.#folder, ({ cwd }) => new Provider({ env, cwd }));
    const link = join(plugins, "terraform-provider-openstack");
    rmSync(link, { force: true });
    symlinkSync(resolve(executable), link);
    return undefined;
  }

  /** `whose` finds the cases for an error that has no address, as those of imports and deletes may not. */
  async run(
    command: "plan" | "apply",
    executable: string | undefined,
    whose: (error: string) => number[],
  ): Promise<Run> {
    const { parallelism, quietMs } = this.#cloud;
    const env = { ...cleanEnvironment(), ...this.#cloud.env, HOME: this.#folder, NODE_EXTRA_CA_CERTS: undefined };
    const provider = await this.#offer(executable, env);
    const args = [command, "-json", "-input=false", "-lock=false", `-parallelism=${parallelism}`];
    const child = spawn(
      process.env.STACKWRIGHT_TEST_ENGINE || (await findEngine()),
      command === "apply" ? [...args, "-auto-approve"] : args,
      {
        cwd: this.#folder,
        stdio: ["ignore", "pipe", "pipe"],
        env: { ...env, TF_CLI_CONFIG_FILE: join(this.#folder, "cli.tfrc"), GOGC: "400", ...provider?.env },
      },
    );
    const [stderr, closed] = [text(child.stderr), once(child, "close")];
    const run: Run = { wrote: false, results: new Map() };
    const resultOf = (index: number): Result => {
      if (!run.results.has(index)) run.results.set(index, { errors: [], planned: {}, deleted: [] });
      return run.results.get(index);
    };
    const underWay = new Set<string>();
    const unplaced: string[] = [];
    const errored: [number, string][] = [];
    let isInterrupted = false;
    // Not every type has `timeouts`, and that block would turn an import into an update. So silence ends an apply.
    const watchdog = setTimeout(() => {
      watchdog.refresh();
      if (underWay.size === 0) return;
      for (const [index, address] of [...underWay].map(locate)) resultOf(index).errors.push(`${address} is blocked`);
      child.kill("SIGINT");
      isInterrupted = true;
    }, quietMs);

    for await (const line of createInterface(child.stdout)) {
      const { type, hook, change, diagnostic } = line.startsWith("{") ? JSON.parse(line) : {};
      if (type === "planned_change" && !["noop", "import"].includes(change.action)) {
        const [index, address] = locate(change.resource.addr);
        resultOf(index).planned[address] = change.action;
      } else if (["apply_start", "apply_complete", "apply_errored"].includes(type)) {
        run.wrote = true;
        watchdog.refresh();
        underWay[type === "apply_start" ? "add" : "delete"](hook.resource.addr);
        const [index, address] = locate(hook.resource.addr);
        if (type === "apply_complete" && hook.action === "delete") resultOf(index).deleted.push(address);
        if (type === "apply_errored") errored.push([index, address]);
      } else if (diagnostic?.severity === "error") {
        const message = [diagnostic.summary, diagnostic.detail].filter(Boolean).join(": ");
        const index = `${diagnostic.address} ${diagnostic.range?.filename} ${message}`.match(/\bcase(\d+)_/)?.[1];
        const cases = index ? [Number(index)] : whose(message);
        if (cases.length === 0 || CRASH.test(message)) unplaced.push(message);
        else for (const each of cases) resultOf(each).errors.push(message);
      }
    }
    const [code] = await closed;
    clearTimeout(watchdog);
    provider?.close();
    for (const [index, address] of errored) {
      const { errors } = resultOf(index);
      if (errors.length === 0) errors.push(`${address} failed, with one of: ${unplaced.join(" | ")}`);
    }
    const isExplained = [...run.results.values()].some(({ errors }) => errors.length > 0);
    const hasCrashed = !isInterrupted && unplaced.some((message) => CRASH.test(message));
    if (hasCrashed || (code !== 0 && !isExplained)) throw new BatchError([await stderr, ...unplaced].join("\n"));
    return run;
  }
}
