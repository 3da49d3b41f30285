import { Command } from "commander";
import { onFirstSignal } from "../engine-cli/signals.ts";
import { nonEmpty } from "./arguments.ts";
import { oneLine, section } from "./terminal.ts";

interface Options {
  engine?: string;
  log?: string;
}

async function run(planArguments: string[], { engine, log }: Options): Promise<void> {
  const { contextFor } = await import("../engine-cli/choose-engine.ts");
  const { importText, journalFolder, RECOVERED_FILE, recover } = await import("../recover/index.ts");
  const context = contextFor(process.cwd(), engine, process.env);
  const interrupt = new AbortController();
  onFirstSignal(() => interrupt.abort());
  const { signal } = interrupt;
  const { imports, doubts, notes } = await recover(context, { log, planArguments, signal }).catch((error: unknown) => {
    throw signal.aborted ? new Error("Interrupted. Nothing was written.") : error;
  });

  const doubtLines = doubts.flatMap(({ subject, reason, options = [] }) => [
    `${subject}: ${reason}`,
    ...options.slice(0, 5).flatMap((one) =>
      importText(one)
        .trimEnd()
        .split("\n")
        .map((line) => `  ${line}`),
    ),
  ]);
  const discard = log ? "" : ` To leave them where they are, delete ${journalFolder(context.root, context.env)}.`;
  const next =
    doubts.length > 0
      ? `Add the import blocks that are right to ${RECOVERED_FILE}, or delete the objects, and run recover again.${discard}`
      : imports.length > 0
        ? `Next: plan and apply as usual, and then delete ${RECOVERED_FILE}.`
        : "Found nothing more to recover.";
  const lines = [
    ...section(
      `Wrote to ${RECOVERED_FILE}`,
      imports.map(({ address, id }) => `${address} (${id})`),
    ),
    ...section("Before you apply", notes),
    ...section("Not recovered", doubtLines),
    next,
  ];
  console.log(lines.map(oneLine).join("\n"));
  if (doubts.length > 0) process.exitCode = 2;
}

export function recoverCommand(): Command {
  return new Command("recover")
    .description("write import blocks for what a killed run made and did not save")
    .argument("[plan arguments...]", "after --, what the engine's plan needs, such as -var-file")
    .option("--engine <program>", "tofu, terraform, or a path to either", nonEmpty)
    .option("--log <file>", "use the killed run's output, plain or JSON, in place of the journal")
    .addHelpText("after", "\nExample:\n  stackwright recover -- -var-file=prod.tfvars")
    .action(run);
}
