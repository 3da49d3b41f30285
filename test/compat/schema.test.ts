import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { encodeProviderSchema } from "../../src/provider/schema.ts";
import { removedTypes } from "../../src/services/removed-types.ts";
import { decodeSchemas, differences, type Schema } from "./outline.ts";

const upstream: Record<string, Schema> = JSON.parse(
  readFileSync(new URL("upstream-schema.json", import.meta.url), "utf8"),
);
const ours = decodeSchemas(encodeProviderSchema());
const files = import.meta.glob<Record<string, string[]>>("./differences/*.ts", { eager: true, import: "default" });
const allowed = Object.values(files).flatMap((file) => Object.entries(file));

describe("the schema equals upstream's, but for the listed differences", () => {
  for (const [type, schema] of Object.entries(ours)) {
    if (removedTypes.has(type)) continue; // declared only to be refused
    test(type, () => {
      const listed = allowed.flatMap(([name, lines]) => (name === type ? lines : []));
      expect(differences(schema, upstream[type])).toEqual(listed.sort());
    });
  }
});

test("every type of upstream's is there", () => {
  const types = Object.keys(upstream).filter((type) => type.includes("openstack_"));
  expect(types.filter((type) => !(type in ours))).toEqual([]);
  expect([types.filter((type) => !type.startsWith("data.")).length, types.length]).toEqual([108, 169]);
});

test("differences are listed only for types that exist", () => {
  expect(allowed.map(([type]) => type).filter((type) => !(type in ours))).toEqual([]);
});

test("the comparison sees each kind of difference", () => {
  const theirs: Schema = {
    version: 1,
    block: {
      attributes: {
        gone: { type: "bool", optional: true },
        size: { type: "number", required: true },
        seen: { type: ["list", ["object", { port: "number" }]], computed: true },
      },
      block_types: { rule: { nesting_mode: "set", min_items: 1, block: {} } },
    },
  };
  const mine: Schema = {
    version: 0,
    block: {
      attributes: {
        size: { type: "string", optional: true, sensitive: true },
        seen: { type: ["list", ["object", { port: "string" }]], computed: true },
      },
      block_types: {
        rule: { nesting_mode: "list", max_items: 2, block: { attributes: { to: { type: "string", required: true } } } },
      },
    },
  };
  expect(differences(mine, theirs)).toEqual([
    "(type): -version=1 +version=0",
    "gone: missing (bool, optional)",
    "rule.to: added (string, required)",
    "rule: -block(set) -min=1 +block(list) +max=2",
    "seen.port: -number +string",
    "size: -number -required +string +optional +sensitive",
  ]);
  expect(differences(mine, undefined)).toEqual(["not in upstream"]);
});
