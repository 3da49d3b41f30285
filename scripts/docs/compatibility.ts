// The table of upstream's types, which ends the compatibility page.
import { readFileSync } from "node:fs";
import { dataSources, resources } from "../../src/services/index.ts";

const HEADING = "## Types\n";
const DATA = "data.";

const read = (path: string): string => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const isData = (type: string): boolean => type.startsWith(DATA);

function table(): string {
  const upstream = Object.keys(JSON.parse(read("test/compat/upstream-schema.json"))).filter(
    (key) => key !== "provider",
  );
  const ours = new Set([...resources.keys(), ...[...dataSources.keys()].map((type) => DATA + type)]);
  const run = new Set(read("test/compat/run-on-real-cloud.txt").split("\n"));
  const cell = (type: string): string => {
    if (!upstream.includes(type)) return "";
    return ours.has(type) ? (run.has(type) ? "real" : "untried") : "no";
  };
  const count = (types: readonly string[], noun: string): string => {
    const shared = types.filter((type) => ours.has(type));
    return `${shared.length} of upstream's ${types.length} ${noun} (${shared.filter((type) => run.has(type)).length} real)`;
  };
  const counts = [
    count(
      upstream.filter((type) => !isData(type)),
      "resources",
    ),
    count(upstream.filter(isData), "data sources"),
  ];
  const names = [...new Set(upstream.map((type) => type.replace(DATA, "")))].sort();
  const added = [...ours].filter((type) => !upstream.includes(type)).sort();
  return [
    "<!-- Written by `npm run docs`, from here to the end. -->",
    `Stackwright has ${counts.join(" and ")}.`,
    '"Real" means that the type has passed a scenario on a real OpenStack, as `npm run test:real` records. "No" means that\nwe lack it, and an empty cell that upstream does too.',
    `It adds ${added.map((type) => `\`${type}\``).join(", ")}.`,
    [
      "| Type | Resource | Data source |",
      "| --- | --- | --- |",
      ...names.map((name) => `| \`${name}\` | ${cell(name)} | ${cell(DATA + name)} |`),
    ].join("\n"),
  ].join("\n\n");
}

const path = "docs/compatibility.md";

export const compatibilityPage = {
  type: "compatibility",
  path,
  render: (): string => `${read(path).split(HEADING)[0]}${HEADING}\n${table()}\n`,
};
