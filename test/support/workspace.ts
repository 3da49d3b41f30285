// A folder in which a real engine runs the provider under test. There is no `init`: dev_overrides needs none.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { inject } from "vitest";
import { cleanEnvironment } from "../../src/engine-cli/environment.ts";
import type { Env, Json } from "./http.ts";
import { enginePath, launchesProvider, providerFolder } from "./programs.ts";
import type { MakeProvider } from "./warm-provider.ts";

const SOURCE = "terraform-provider-openstack/openstack";
const STATE = "terraform.tfstate";

export interface Instance {
  address: string;
  /** The address without its type: `web`, `web[0]` or `data.web`. */
  name: string;
  type: string;
  /** Whether it stands for something in the cloud that the provider manages. */
  managed: boolean;
  attributes: Json;
  /** Only an engine that knows resource identity stores it. */
  identity?: Json;
  /** The provider's private state, in base64. */
  private?: string;
}

export interface Run {
  ok: boolean;
  errors: string[];
  warnings: string[];
  /** Planned action by address, without reads and no-ops. */
  changes: Record<string, string>;
  /** Whether the engine began to apply a change. */
  wrote: boolean;
  /** The engine's own log, from warnings up. */
  log: string;
}

function describe({ summary, detail, address, snippet }: Json): string {
  return [summary, detail, address, snippet?.code].filter(Boolean).join("\n");
}

function summarise(stdout: string): Omit<Run, "ok" | "log"> {
  const events = stdout.split("\n").flatMap((line) => (line.startsWith("{") ? [JSON.parse(line)] : []));
  const diagnostics = (severity: string): string[] =>
    events.filter((event) => event.diagnostic?.severity === severity).map((event) => describe(event.diagnostic));
  const changes = events
    .filter((event) => event.type === "planned_change" && !["read", "noop"].includes(event.change.action))
    .map(({ change }) => [change.resource.addr, change.action]);
  return {
    errors: diagnostics("error"),
    warnings: diagnostics("warning").filter((warning) => !warning.includes("development overrides")),
    changes: Object.fromEntries(changes),
    wrote: events.some((event) => event.type === "apply_start" && event.hook.action !== "read"),
  };
}

const isManaged = (resource: Json): boolean => resource.mode === "managed" && resource.type.startsWith("openstack_");

export class Workspace {
  readonly folder = mkdtempSync(join(inject("runFolder"), "workspace-"));
  /** The folder of another provider, which the engine then launches in place of ours. */
  peerFolder: string | undefined;
  /** An engine command that takes longer is interrupted. */
  limitMs: number | undefined;
  readonly #env: Env;
  readonly #makeProvider: MakeProvider | undefined;

  /** The engine sees `env` and none of the user's cloud or engine settings. */
  constructor(env: Env, makeProvider?: MakeProvider) {
    this.#makeProvider = makeProvider;
    this.#env = env;
    this.write(
      "versions.tf",
      `terraform {\n  required_providers {\n    openstack = { source = "${SOURCE}" }\n  }\n}\n`,
    );
  }

  write(file: string, content: string): void {
    writeFileSync(join(this.folder, file), content);
  }

  #read(file: string): string | undefined {
    const path = join(this.folder, file);
    return existsSync(path) ? readFileSync(path, "utf8") : undefined;
  }

  /** Points the engine at the built executable, or else returns the provider that it is to attach to. */
  async #provider() {
    if (this.peerFolder || (launchesProvider() && !this.#makeProvider)) {
      const folder = this.peerFolder ?? (await providerFolder());
      const overrides = `dev_overrides {\n    "${SOURCE}" = ${JSON.stringify(folder)}\n  }`;
      this.write("cli.tfrc", `provider_installation {\n  ${overrides}\n}\n`);
      return undefined;
    }
    const mirror = `filesystem_mirror {\n    path = ${JSON.stringify(this.folder)}\n  }`;
    this.write("cli.tfrc", `provider_installation {\n  ${mirror}\n}\n`);
    const { warmProvider } = await import("./warm-provider.ts");
    return warmProvider(SOURCE, { ...cleanEnvironment(), ...this.#env }, this.folder, this.#makeProvider);
  }

  async engine(...args: string[]): Promise<{ ok: boolean; stdout: string; stderr: string }> {
    const provider = await this.#provider();
    this.write("engine.log", "");
    const child = spawn(await enginePath(), args, {
      cwd: this.folder,
      stdio: ["ignore", "pipe", "pipe"],
      timeout: this.limitMs,
      killSignal: "SIGINT",
      env: {
        ...cleanEnvironment(),
        NODE_EXTRA_CA_CERTS: undefined, // slows every launch of the provider
        TF_LOG: undefined,
        TF_CLI_CONFIG_FILE: join(this.folder, "cli.tfrc"),
        TF_LOG_CORE: "warn",
        TF_LOG_PATH: join(this.folder, "engine.log"),
        // Engines are short-lived, so collecting garbage less often saves CPU for little memory.
        GOGC: "800",
        ...this.#env,
        ...provider?.env,
      },
    });
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    provider?.close();
    return { ok: code === 0, stdout, stderr };
  }

  async #run(...args: string[]): Promise<Run> {
    const { ok, stdout, stderr } = await this.engine(...args, "-json", "-input=false");
    const run = { ok, ...summarise(stdout), log: this.#read("engine.log") ?? "" };
    if (!ok && run.errors.length === 0) run.errors.push(stderr || stdout);
    return run;
  }

  plan(): Promise<Run> {
    return this.#run("plan", "-out=last.plan");
  }

  /** The last plan as a user would read it. It costs a launch, so it is for explaining failures. */
  async showPlan(): Promise<string> {
    return (await this.engine("show", "-no-color", "last.plan")).stdout;
  }

  apply(): Promise<Run> {
    return this.#run("apply", "-auto-approve");
  }

  destroy(): Promise<Run> {
    return this.#run("destroy", "-auto-approve");
  }

  #state(): Json {
    return JSON.parse(this.#read(STATE) || '{"resources": [], "outputs": {}}');
  }

  instances(): Instance[] {
    return this.#state().resources.flatMap((resource: Json) =>
      resource.instances.map(({ index_key, ...stored }: Json) => {
        const mode = resource.mode === "data" ? "data." : "";
        const local = resource.name + (index_key === undefined ? "" : `[${JSON.stringify(index_key)}]`);
        const address = `${resource.module ? `${resource.module}.` : ""}${mode}${resource.type}.${local}`;
        const held = { attributes: stored.attributes, private: stored.private, identity: stored.identity };
        return { address, name: mode + local, type: resource.type, managed: isManaged(resource), ...held };
      }),
    );
  }

  output(name: string): Json {
    return this.#state().outputs[name]?.value;
  }

  /** Forgets the managed resources and plans to import them by the given ids. The state is then put back. */
  async planImport(idByAddress: Record<string, string>, inspect: (run: Run) => Promise<void>): Promise<void> {
    const state = this.#state();
    const blocks = Object.entries(idByAddress).map(
      ([address, id]) => `import {\n  to = ${address}\n  id = ${JSON.stringify(id)}\n}\n`,
    );
    this.write("import.tf", blocks.join(""));
    this.write(
      STATE,
      JSON.stringify({ ...state, resources: state.resources.filter((each: Json) => !isManaged(each)) }),
    );
    try {
      await inspect(await this.plan());
    } finally {
      this.write("import.tf", "");
      this.write(STATE, JSON.stringify(state));
    }
  }
}

/** Whether the engine is Terraform 1.14 or later. */
export async function engineHasActions(): Promise<boolean> {
  const { stdout } = await new Workspace({}).engine("version");
  const [, major, minor] = /^Terraform v(\d+)\.(\d+)/m.exec(stdout) ?? [];
  return Number(major) > 1 || Number(minor) >= 14;
}
