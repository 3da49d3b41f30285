import { Command } from "commander";
import { groupBy } from "../group-by.ts";
import type { Preflight } from "../preflight/index.ts";
import { warnOnStderr } from "./adopt.ts";
import { nonEmpty } from "./arguments.ts";
import { table } from "./table.ts";
import { oneLine, printable, section } from "./terminal.ts";

type Standing = Preflight["quotas"][number];

const AFTER_DELETES =
  "fit only once the plan's deletes are done. A create by Stackwright waits for them; any other write may fail first.";

function quotaTable(standings: readonly Standing[]): string[] {
  const rows = standings.map(({ service, quota, parent, used, peak, final, limit, shortfall }) => [
    service,
    parent ? `${quota} of ${parent}` : quota,
    ...[used, peak, final, limit < 0 ? "none" : limit].map(String),
    shortfall ? "exceeded" : "",
  ]);
  return table([["SERVICE", "QUOTA", "USED", "PEAK", "FINAL", "LIMIT", ""], ...rows]);
}

/** Many resources often have one cause, which is then told once. */
function byReason(rows: readonly { address: string | undefined; reason: string }[]): string[] {
  return [...groupBy(rows, ({ reason }) => reason)].map(([reason, [first, ...rest]]) =>
    first?.address ? `${first.address}${rest.length > 0 ? ` and ${rest.length} more` : ""}: ${reason}` : reason,
  );
}

function report({ ok, quotas, problems, erased, unjudged }: Preflight): string[] {
  const places = groupBy(quotas, ({ project, region }) => `Project ${project}${region ? ` in ${region}` : ""}`);
  const caveat = unjudged.length > 0 ? ", as far as it could be judged" : "";
  return [
    ...[...places].flatMap(([place, standings]) => section(place, quotaTable(standings))),
    ...section(
      "Data that the plan deletes",
      erased.map(({ address, what, id, sizeGb }) => `${address}: ${what} ${id}${sizeGb ? ` (${sizeGb} GB)` : ""}`),
    ),
    ...section("Not judged", byReason(unjudged)),
    ...section(
      "Order matters",
      quotas.flatMap(({ unit, dependsOnDeletes }) => (dependsOnDeletes ? `The ${unit} ${AFTER_DELETES}` : [])),
    ),
    ...section("Problems", [
      ...quotas.flatMap(({ service, shortfall }) => (shortfall ? `The plan ${shortfall} in ${service}.` : [])),
      ...byReason(
        problems.map(({ address, argument, message }) => ({
          address,
          reason: `${argument}: ${message.replaceAll("\n", " ")}`,
        })),
      ),
    ]),
    ok ? `The apply can succeed${caveat}.` : "The apply cannot succeed.",
  ];
}

async function run(path: string, options: { json?: boolean; engine?: string; envLogin?: boolean }): Promise<void> {
  const { contextFor } = await import("../engine-cli/choose-engine.ts");
  const { preflight } = await import("../preflight/index.ts");
  const context = (): ReturnType<typeof contextFor> => contextFor(process.cwd(), options.engine, process.env);
  const result = await preflight(path, context, { envLogin: options.envLogin, log: warnOnStderr });
  console.log(options.json ? printable(JSON.stringify(result, null, 2)) : report(result).map(oneLine).join("\n"));
  process.exitCode = result.ok ? 0 : 2;
}

export function preflightCommand(): Command {
  return new Command("preflight")
    .description("judge a saved plan against the quotas and the cloud's names, before you apply it")
    .argument("<plan>", "a file from plan -out, or its show -json")
    .option("--json", "print only a JSON report on standard output")
    .option("--engine <program>", "the engine that opens a saved plan: tofu, terraform, or a path to either", nonEmpty)
    .option("--env-login", "log in by OS_* alone where the plan does not hold a provider block's values")
    .addHelpText(
      "after",
      "\nIt exits 0 if the apply can succeed, 2 if it cannot, and 1 on an error.\n\nExample:\n  tofu plan -out plan && stackwright preflight plan",
    )
    .action(run);
}
