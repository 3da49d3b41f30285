import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { encodeProviderSchema } from "../../src/provider/schema.ts";
import { decodeSchemas, differences, type Schema } from "./outline.ts";

const upstream: Record<string, Schema> = JSON.parse(
  readFileSync(new URL("upstream-schema.json", import.meta.url), "utf8"),
);

test("uninstall knows upstream's types and arguments", async () => {
  const lines = Object.entries(upstream).map(([type, { block }]) => {
    const settable = Object.entries(block.attributes ?? {}).filter(
      ([, { required, optional }]) => required || optional,
    );
    const names = [...settable.map(([name]) => name), ...Object.keys(block.block_types ?? {})];
    return `  "${type}": "${names.sort().join(" ")}",\n`;
  });
  await expect(`// Written from test/compat/upstream-schema.json by \`npx vitest run upstream-arguments --update\`.

export const UPSTREAM_ARGUMENTS: Readonly<Record<string, string>> = {
${lines.join("")}};
`).toMatchFileSnapshot("../../src/install/generated/upstream-arguments.ts");
});

test("we add no argument inside a block of upstream's, where uninstall does not look", () => {
  const lines = Object.entries(decodeSchemas(encodeProviderSchema())).flatMap(([type, schema]) =>
    differences(schema, upstream[type]).filter(
      (line) => line.split(".")[0] in (upstream[type]?.block.block_types ?? {}),
    ),
  );
  expect(lines.filter((line) => /^\w+\.[\w.]+: added .*(optional|required)/.test(line))).toEqual([]);
});
