import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { pathsOf, type Schema } from "./outline.ts";

const upstream: Record<string, Schema> = JSON.parse(
  readFileSync(new URL("upstream-schema.json", import.meta.url), "utf8"),
);

function table(name, kind) {
  const lines = Object.entries(upstream).flatMap(([type, schema]) => {
    const paths = pathsOf(schema)[kind];
    return paths.length > 0 ? `  "${type}": "${paths.join(" ")}",\n` : [];
  });
  return `export const ${name}: Readonly<Record<string, string>> = {\n${lines.join("")}};`;
}

test("uninstall and doctor know upstream's types, arguments and attributes", async () => {
  await expect(`// Written from test/compat/upstream-schema.json by \`npx vitest run upstream-arguments --update\`.

/** What a configuration may set, with the members of blocks. */
${table("UPSTREAM_ARGUMENTS", "settable")}

/** What it may only read. */
${table("UPSTREAM_ATTRIBUTES", "readOnly")}
`).toMatchFileSnapshot("../../src/install/generated/upstream-arguments.ts");
});
