// The table of upstream's types, which ends the compatibility page.
import { readFileSync } from "node:fs";
import { dataSources, resources } from "../../src/services/index.ts";

const HEADING = "## Types\n";
const PROFILES = ["current", "production", "old"];
const DATA = "data.";

const read = (path: string): string => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const isData = (type: string): boolean => type.startsWith(DATA);

function table(): string {
  const upstream = Object.keys(JSON.parse(read("test/compat/upstream-schema.json"))).filter(
    (key) => key !== "provider",
  );
  const ours = new Set([...resources.keys(), ...[...dataSources.keys()].map((type) => DATA + type)]);
  const runs = PROFILES.map((profile) => new Set(read(`test/compat/run-on/${profile}.txt`).split("\n")));
  const cell = (type: string): string => {
    if (!ours.has(type)) return "";
    const passed = PROFILES.filter((_, index) => runs[index]?.has(type));
    return passed.length === PROFILES.length ? "all" : passed.join(", ") || "untried";
  };
  const count = (types: readonly string[], noun: string): string =>
    `${types.filter((type) => ours.has(type)).length} of upstream's ${types.length} ${noun}`;
  const counts = [
    count(
      upstream.filter((type) => !isData(type)),
      "resources",
    ),
    count(upstream.filter(isData), "data sources"),
  ];
  const names = [...new Set([...upstream, ...ours].map((type) => type.replace(DATA, "")))].sort();
  const added = [...ours].filter((type) => !upstream.includes(type)).sort();
  return [
    "<!-- Written by `npm run docs`, from here to the end. -->",
    `Stackwright has ${counts.join(" and ")}.`,
    "A cell names the [profiles](testing.md#choosing-the-cloud-and-the-programs) of real OpenStack on which the type has passed a\nscenario, as the tests record. An empty cell means that there is no such type.",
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
