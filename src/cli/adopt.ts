import { Command, InvalidArgumentError } from "commander";
import type { Adoption } from "../adopt/index.ts";
import { oneLine } from "./terminal.ts";

interface Options {
  out: string;
  type?: string[];
  tag?: string[];
  name?: string[];
}

function nonEmpty(text: string): string {
  if (text === "") throw new InvalidArgumentError("It must not be empty.");
  return text;
}

const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, nonEmpty(text)];
const commaSeparated = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(",").map((each) => each.trim()),
];

function omissions(heading: string, list: Adoption["skipped"]): string[] {
  const lines = list.map(({ kind, label, id, reason }) => `  ${kind} ${JSON.stringify(label)} (${id}): ${reason}`);
  return lines.length > 0 ? [heading, ...lines, ""] : [];
}

function summary({ project, adopted, notes, files }: Adoption, folder: string): string[] {
  if (adopted.length === 0) return [`Found nothing to adopt in the project ${project}. No file was written.`];
  const counts = new Map<string, number>();
  for (const kind of adopted) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return [
    `Adopted from the project ${project}:`,
    ...[...counts].map(([kind, count]) => `  ${String(count).padStart(4)}  ${kind}`),
    "",
    ...notes,
    `Wrote to ${folder}: ${files.join(", ")}`,
    "Next, in that folder: stackwright exec -- tofu init && stackwright exec -- tofu plan",
  ];
}

async function run({ out, type: types, tag: tags, name: names }: Options): Promise<void> {
  const { adopt } = await import("../adopt/index.ts");
  const log = (level: string, message: string): void => {
    if (level === "warn") console.error(oneLine(message));
  };
  const adoption = await adopt(out, { types, tags, names }, { log });
  const { skipped, withheld, gaps, failed } = adoption;
  const lines = [
    ...omissions("Skipped:", skipped),
    ...omissions("Incomplete:", withheld),
    ...gaps,
    ...summary(adoption, out),
  ];
  console.log(lines.map(oneLine).join("\n"));
  if (failed.length === 0) return;
  console.error(omissions("Could not be read, and so left out:", failed).map(oneLine).join("\n"));
  process.exitCode = 1;
}

export function adoptCommand(): Command {
  return new Command("adopt")
    .description("write HCL and import blocks for what the current project already has")
    .requiredOption("--out <folder>", "where to write; no file is overwritten", nonEmpty)
    .option("--type <type>", "only this type, such as network or openstack_lb_pool_v2 (repeatable)", commaSeparated)
    .option("--tag <tag>", "only objects that have this tag, and their parts (repeat to require several)", repeated)
    .option("--name <name>", "only objects of this name, and their parts; * matches any text (repeatable)", repeated)
    .addHelpText("after", "\nExample:\n  OS_CLOUD=prod stackwright adopt --out infra --name 'web-*'")
    .action(run);
}
