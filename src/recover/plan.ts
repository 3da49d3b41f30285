// Runs the engine's plan with some imports on trial, and reads what it would still create.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import * as v from "valibot";
import { parseJson } from "../cloud/json.ts";
import type { EngineContext } from "../engine-cli/context.ts";
import { block, comment, writeHcl } from "../hcl/index.ts";
import { type PlannedCreate, plannedCreateShape, RECOVER_VARIABLE, REPORT_SUMMARY } from "../journal/planned-create.ts";
import { type Import, importBlock } from "./imports.ts";

const TRIAL_FILE = "stackwright-recover-trial.tf";
/** Only `recover` gives it a value, so a trial file that is left behind cannot be applied. */
const GUARD = "delete_stackwright_recover_trial_tf";

const eventShape = v.object({
  type: v.string(),
  diagnostic: v.optional(
    v.object({
      severity: v.string(),
      summary: v.string(),
      detail: v.optional(v.string(), ""),
      address: v.optional(v.string()),
    }),
  ),
  change: v.optional(v.object({ action: v.string(), resource: v.object({ addr: v.string() }) })),
});

export interface Plan {
  /** By address. */
  readonly creates: Map<string, PlannedCreate>;
  readonly replaced: Set<string>;
  readonly errors: { summary: string; detail: string; address?: string | undefined }[];
}

export class Planner {
  readonly #context: EngineContext;
  readonly #args: readonly string[];
  readonly #signal: AbortSignal;
  readonly #key = randomBytes(32).toString("hex");

  constructor(context: EngineContext, args: readonly string[], signal: AbortSignal) {
    this.#context = context;
    this.#args = args;
    this.#signal = signal;
    this.#removeTrial();
  }

  async plan(imports: readonly Import[]): Promise<Plan> {
    const warning = comment("stackwright recover is trying these out. If it is not running, delete this file.");
    const trial = writeHcl([warning, block("variable", [GUARD], []), ...imports.map(importBlock)]);
    try {
      if (imports.length > 0) writeFileSync(join(this.#context.root, TRIAL_FILE), trial);
      return await this.#run();
    } finally {
      this.#removeTrial();
    }
  }

  failure({ errors }: Plan): Error {
    const said = errors
      .slice(0, 5)
      .map(({ address, summary, detail }) => [address, summary, detail].filter(Boolean).join(": "));
    return new Error(`\`${basename(this.#context.engine)} plan\` failed, and nothing was written:\n${said.join("\n")}`);
  }

  #removeTrial(): void {
    rmSync(join(this.#context.root, TRIAL_FILE), { force: true });
  }

  async #run(): Promise<Plan> {
    const { root, engine, env } = this.#context;
    // The killed run may still hold the lock, and this plan is not saved.
    const child = spawn(engine, ["plan", "-json", "-input=false", "-lock=false", ...this.#args], {
      cwd: root,
      env: { ...env, [RECOVER_VARIABLE]: this.#key, [`TF_VAR_${GUARD}`]: "" },
      stdio: ["ignore", "pipe", "pipe"],
      signal: this.#signal,
      killSignal: "SIGKILL",
    });
    const plan: Plan = { creates: new Map(), replaced: new Set(), errors: [] };
    createInterface({ input: child.stdout }).on("line", (line) => {
      const { success, output } = v.safeParse(eventShape, parseJson(line));
      if (!success) return;
      const { type, diagnostic, change } = output;
      if (type === "planned_change" && change?.action === "replace") plan.replaced.add(change.resource.addr);
      if (diagnostic?.severity === "error") plan.errors.push(diagnostic);
      if (diagnostic?.summary !== REPORT_SUMMARY || !diagnostic.address) return;
      const report = parseJson(diagnostic.detail);
      if (v.is(plannedCreateShape, report)) plan.creates.set(diagnostic.address, report);
    });
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "close")]);
    if (status !== 0 && plan.errors.length === 0) {
      plan.errors.push({ summary: stripVTControlCharacters(stderr).trim() || `It ended with ${status}.`, detail: "" });
    }
    return plan;
  }
}
