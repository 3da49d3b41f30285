import { Command } from "commander";
import type { Adoption } from "../adopt/index.ts";
import { groupBy } from "../group-by.ts";
import { nonEmpty } from "./arguments.ts";
import { oneLine } from "./terminal.ts";

interface Options {
  out: string;
  admin?: boolean;
  type?: string[];
  tag?: string[];
  name?: string[];
}

const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, nonEmpty(text)];
const commaSeparated = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(",").map((each) => each.trim()),
];

const MOST_NAMED = 5;

/** Names the first few objects that share a kind and a reason, and counts the rest. */
function omissions(heading: string, list: Adoption["skipped"], most = MOST_NAMED): string[] {
  const lines = [...groupBy(list, ({ kind, reason }) => `${kind} ${reason}`).values()].flatMap((alike) => [
    ...alike
      .slice(0, most)
      .map(({ kind, label, id, reason }) => `  ${kind} ${JSON.stringify(label)} (${id}): ${reason}`),
    ...(alike.length > most ? [`  and ${alike.length - most} more like that`] : []),
  ]);
  return lines.length > 0 ? [`${heading} (${list.length}):`, ...lines, ""] : [];
}

function summary({ project, adopted, notes, files, variables }: Adoption, folder: string): string[] {
  if (adopted.length === 0) return [`Found nothing to adopt in the project ${project}. No file was written.`];
  const counts = new Map<string, number>();
  for (const kind of adopted) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return [
    `Adopted from the project ${project}:`,
    ...[...counts].map(([kind, count]) => `  ${String(count).padStart(4)}  ${kind}`),
    "",
    ...notes,
    ...(variables.length > 0 ? [`Give these secret variables a value, as TF_VAR_<name>: ${variables.join(", ")}`] : []),
    `Wrote to ${folder}: ${files.join(", ")}`,
    "Next, in that folder: stackwright exec -- tofu init && stackwright exec -- tofu plan",
  ];
}

export function warnOnStderr(level: string, message: string): void {
  if (level === "warn") console.error(oneLine(message));
}

export function describeAdoption(adoption: Adoption, folder: string): string {
  const { skipped, withheld, gaps } = adoption;
  const lines = [
    ...omissions("Skipped", skipped),
    ...omissions("Incomplete", withheld, Infinity),
    ...gaps,
    ...summary(adoption, folder),
  ];
  return lines.map(oneLine).join("\n");
}

async function run({ out, admin, type: types, tag: tags, name: names }: Options): Promise<void> {
  const { adopt } = await import("../adopt/index.ts");
  const adoption = await adopt(out, { admin, types, tags, names }, { log: warnOnStderr });
  console.log(describeAdoption(adoption, out));
  if (adoption.failed.length === 0) return;
  console.error(omissions("Could not be read, and so left out", adoption.failed, Infinity).map(oneLine).join("\n"));
  process.exitCode = 1;
}

export function adoptCommand(): Command {
  return new Command("adopt")
    .description("write HCL and import blocks for what the current project already has")
    .requiredOption("--out <folder>", "where to write; no file is overwritten", nonEmpty)
    .option("--admin", "also take projects, users, roles, quotas, flavors and the like, from the whole cloud")
    .option("--type <type>", "only this type, such as network or openstack_lb_pool_v2 (repeatable)", commaSeparated)
    .option("--tag <tag>", "only objects that have this tag, and their parts (repeat to require several)", repeated)
    .option("--name <name>", "only objects of this name, and their parts; * matches any text (repeatable)", repeated)
    .addHelpText("after", "\nExample:\n  OS_CLOUD=prod stackwright adopt --out infra --name 'web-*'")
    .action(run);
}
