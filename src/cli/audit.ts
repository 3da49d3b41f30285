import { Command } from "commander";
import type { Holder, Unmanaged } from "../audit/findings.ts";
import type { Audit, AuditOptions } from "../audit/index.ts";
import { groupBy } from "../group-by.ts";
import { describeAdoption, warnOnStderr } from "./adopt.ts";
import { nonEmpty } from "./arguments.ts";
import { table } from "./table.ts";
import { oneLine } from "./terminal.ts";

const place = ({ address, source }: Holder): string => `${address} in ${source}`;

function size({ sizeBytes }: Unmanaged): string {
  if (!sizeBytes) return "";
  return sizeBytes >= 2 ** 30 ? `${+(sizeBytes / 2 ** 30).toFixed(1)} GiB` : `${Math.ceil(sizeBytes / 2 ** 20)} MiB`;
}

const age = ({ ageDays }: Unmanaged): string => (ageDays === undefined ? "" : `${ageDays} d`);

function section<T extends { type: string; id: string }>(
  heading: string,
  rows: readonly T[],
  columns: Readonly<Record<string, (row: T) => string>>,
): string[] {
  if (rows.length === 0) return [];
  const cells = rows.map((row) => [row.type, row.id, ...Object.values(columns).map((cell) => cell(row))]);
  return [
    `${heading} (${rows.length}):`,
    ...table([["TYPE", "ID", ...Object.keys(columns)], ...cells]).map((line) => `  ${line}`),
    "",
  ];
}

function report({ project, resourceCount, findings, ofStacks, gaps }: Audit): string[] {
  const { unmanaged, managedTwice, missing, drifted } = findings;
  const counts = `${unmanaged.length} unmanaged, ${managedTwice.length} managed twice, ${missing.length} missing, ${drifted.length} drifted`;
  const described = { NAME: ({ name }: Unmanaged): string => name, AGE: age, SIZE: size };
  return [
    ...section("Unmanaged: in the project and in no state", unmanaged, described),
    ...section("Managed twice", managedTwice, {
      "HELD BY": ({ holders, stack }) => [...holders.map(place), ...(stack ? [`the stack ${stack}`] : [])].join(", "),
    }),
    ...section("Missing: in a state and gone", missing, { "HELD BY": place }),
    ...section("Drifted from its state", drifted, { "HELD BY": place, CHANGES: ({ changes }) => changes.join(", ") }),
    ...[...groupBy(ofStacks, ({ stack }) => stack)].flatMap(([stack, rows]) =>
      section(`Owned by the converge stack ${stack}`, rows, described),
    ),
    `Compared ${resourceCount} resources with the project ${project}: ${counts}.${gaps.length > 0 ? " The audit is incomplete." : ""}`,
  ];
}

async function run(sources: string[], { json, ...options }: AuditOptions & { json?: boolean }): Promise<void> {
  const { audit } = await import("../audit/index.ts");
  const result = await audit(sources, { ...options, log: warnOnStderr });
  const { findings, ofStacks, gaps, adoption } = result;
  const stacks = ofStacks.length > 0 ? ofStacks : undefined;
  console.log(json ? JSON.stringify({ ...findings, stacks }, null, 2) : report(result).map(oneLine).join("\n"));
  if (adoption) (json ? console.error : console.log)(`\n${describeAdoption(adoption, String(options.out))}`);
  for (const gap of gaps) console.error(oneLine(gap));
  process.exitCode = gaps.length > 0 ? 1 : Object.values(findings).some((rows) => rows.length > 0) ? 2 : 0;
}

export function auditCommand(): Command {
  return new Command("audit")
    .description("compare the project with your states: what is unmanaged, managed twice, missing or drifted")
    .argument("<source...>", "a state file, or the folder of a root module with any backend")
    .option("--json", "print only a JSON report on standard output")
    .option("--out <folder>", "write HCL and import blocks for the unmanaged objects", nonEmpty)
    .option("--admin", "also look for unmanaged projects, users, roles, quotas, flavors and the like")
    .option(
      "--engine <program>",
      "the engine that reads a folder's state: tofu, terraform, or a path to either",
      nonEmpty,
    )
    .addHelpText(
      "after",
      "\nIt exits 0 if it finds nothing, 2 if it does, and 1 on an error.\n\nExample:\n  stackwright audit network/ apps/ old.tfstate",
    )
    .action(run);
}
