import { constants } from "node:os";
import { onFirstSignal } from "../engine-cli/signals.ts";
import type { ObjectReport, Report, RunOptions, Stack } from "../index.ts";
import { withProgress } from "./converge-progress.ts";
import { asJson, outcome, preview, problems } from "./converge-view.ts";
import { loadStack } from "./stack-file.ts";
import { confirm, messageOf, printable } from "./terminal.ts";

export interface ConvergeOptions {
  yes?: boolean;
  check?: boolean;
  json?: boolean;
  destroy?: boolean;
  roll?: boolean;
  maxUnavailable?: number;
  deleteData?: boolean;
  adopt?: boolean;
  adoptFrom?: string;
  lock?: boolean;
  preflight?: boolean;
  cloud?: string;
  region?: string;
}

const WOULD_CHANGE = 2;

function abortOnSignal(): AbortSignal {
  const controller = new AbortController();
  onFirstSignal((name) => {
    console.error("\nStopping. Press Ctrl-C again to quit at once.");
    process.once("exit", () => {
      process.exitCode = 128 + constants.signals[name];
    });
    controller.abort(new Error("The run was interrupted."));
  });
  return controller.signal;
}

/** For each kind whose secret the cloud generates unless an argument is given: that argument, and the secret. */
const GENERATED = new Map([
  ["key pair", ["public_key", "private key"]],
  ["application credential", ["secret", "secret"]],
]);

/** The cloud returns a generated secret only once, and this command prints none. */
function refuseLostKeys({ objects }: Report): void {
  for (const { kind, label, action, changes } of objects) {
    const [argument, secret] = GENERATED.get(kind) ?? [];
    if (argument && action === "create" && !changes.some(({ field, after }) => field === argument && after))
      throw new Error(`${label} needs a ${argument}: a generated ${secret} would be lost.`);
  }
}

const changeKey = ({ label, action, status, id, changes }: ObjectReport): string =>
  JSON.stringify([label, action, status === "held", id, changes]);

/** An apply plans again. If the user was asked to confirm, it stops at any change that they did not see. */
function applyPlan(
  stack: Stack,
  plan: Report,
  asked: boolean,
  options: RunOptions & { signal: AbortSignal },
): Promise<Report> {
  const approved = new Set(plan.objects.map(changeKey));
  const planChanged = new AbortController();
  const signal = AbortSignal.any([options.signal, planChanged.signal]);
  return withProgress(async (show, onLockWait) => {
    const result = await stack[plan.operation === "plan" ? "apply" : "destroy"]({
      ...options,
      signal,
      onLockWait,
      onEvent(event): void {
        const { type, object } = event;
        if (asked && type === "planned" && object.action !== "none" && !approved.has(changeKey(object))) {
          planChanged.abort(new Error(`${object.label} changed after the preview, so nothing was written. Run again.`));
        }
        show(event);
      },
    });
    planChanged.signal.throwIfAborted();
    return result;
  });
}

async function run(file: string, options: ConvergeOptions, keep: (report: Report) => void): Promise<number> {
  const { yes, check, json, destroy, adopt, adoptFrom, lock, roll, maxUnavailable, deleteData } = options;
  const { cloud, region, preflight } = options;
  if (maxUnavailable !== undefined && !roll) throw new Error("--max-unavailable needs --roll.");
  const { stack, hooks } = await loadStack(file, { provider: { cloud, region } });
  const signal = abortOnSignal();
  const runOptions = { signal, adopt, adoptFrom, lock, preflight, roll, maxUnavailable, deleteData, ...hooks };
  const told = new Set<string>();
  const tell = (report: Report, text: string): void => {
    keep(report);
    signal.throwIfAborted();
    const fresh = problems(report).filter((message) => !told.has(message));
    for (const message of fresh) told.add(message);
    console.log(text);
    if (fresh.length > 0) console.error(`\n${fresh.join("\n")}`);
  };

  const plan = await withProgress(() => (destroy ? stack.planDestroy(runOptions) : stack.plan(runOptions)));
  tell(plan, preview(plan, json ? process.stderr : process.stdout));
  refuseLostKeys(plan);
  if (plan.objects.some(({ status }) => status === "refused")) throw new Error("Nothing was written.");
  // A destroy that was killed at its very end has left its lock or its records.
  if (destroy && !check && plan.ok && !plan.changed) await applyPlan(stack, plan, true, runOptions);
  const hasWrites = plan.objects.some(({ status }) => status === "planned");
  if (check || !hasWrites) return !plan.ok ? 1 : check && plan.changed ? WOULD_CHANGE : 0;

  if (!yes) {
    if (!process.stdin.isTTY) {
      throw new Error("Nothing was written, as there is no terminal to ask on. Pass --yes to apply, or --check.");
    }
    const agreed = await confirm(destroy ? "Delete these objects?" : "Make these changes?", signal);
    if (!agreed) throw new Error("Nothing was written.");
  }
  console.log();
  const result = await applyPlan(stack, plan, !yes, runOptions);
  tell(result, `\n${outcome(result)}`);
  return result.ok ? 0 : 1;
}

/** Runs `stackwright converge`, and returns its exit status. */
export async function converge(file: string, options: ConvergeOptions): Promise<number> {
  if (!options.json) return run(file, options, () => {});
  // Standard output is for the JSON alone, whatever the stack file prints.
  const print = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  let latest: Report | undefined;
  try {
    const status = await run(file, options, (report) => {
      latest = report;
    });
    if (latest) print(`${asJson(latest)}\n`);
    return status;
  } catch (error) {
    const failure = { ok: false, error: messageOf(error) };
    print(`${latest ? asJson({ ...latest, ...failure }) : printable(JSON.stringify(failure))}\n`);
    throw error;
  }
}
