import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { block, int, string } from "../../src/schema/field.ts";
import { engineHasActions, Workspace } from "../../test/support/workspace.ts";
import { compatibilityPage } from "./compatibility.ts";
import { fieldSection } from "./fields.ts";
import { pages, providerPage, ROOT, stalePages } from "./pages.ts";

describe("the reference is current (if not, run `npm run docs`)", () => {
  for (const page of [...pages, compatibilityPage]) {
    test(page.path, () => {
      expect(readFileSync(join(ROOT, page.path), "utf8")).toBe(page.render());
    });
  }

  test("no page outlives its type", () => {
    expect(stalePages()).toEqual([]);
  });
});

test("a field's line says all that constrains it", () => {
  const fields = {
    size: int("GiB.").default(0).forceNew().conflicts("key"),
    key: string("As <user>:`<key>`.").sensitive().deprecated("use size"),
    pool: string("Where.").required().env("OS_POOL"),
    rule: block("A rule.", { on: string("Sides.").oneOf("in", "out").set(), id: string("Its id.").computed() })
      .list()
      .items({ max: 1 }),
  };
  expect(fieldSection("## Arguments", fields, { managed: true }).join("\n").split("\n")).toEqual([
    "## Arguments",
    "- `pool` (string, required) Where. If it is omitted, the environment variable `OS_POOL` gives it.",
    "- `key` (string, optional, sensitive) As &lt;user>:`<key>`. Conflicts with `size`. **Deprecated:** use size.",
    "- `rule` (list of blocks, optional) A rule. At most 1.",
    "- `size` (number, optional) GiB. Defaults to `0`. Conflicts with `key`. **A change replaces the object.**",
    "### `rule`",
    "- `id` (string, read-only) Its id.",
    '- `on` (set of strings, optional) Sides. Each is one of `"in"`, `"out"`.',
  ]);
});

test("every example is formatted, and valid to the engine", async () => {
  // Each example is a module of one configuration, so the provider starts for one validation only.
  const workspace = new Workspace({});
  const { folder } = workspace;
  const hasActions = await engineHasActions();
  const modules = pages
    .filter((page) => page !== providerPage && (hasActions || !page.path.startsWith("docs/actions/")))
    .map(({ example }, index) => {
      const source = join(example, "..");
      cpSync(join(ROOT, source), join(folder, source), { recursive: true });
      cpSync(join(folder, "versions.tf"), join(folder, source, "versions.tf"));
      const variables = [...readFileSync(join(ROOT, example), "utf8").matchAll(/^variable "(\w+)"/gm)];
      const inputs = variables.map(([, name]) => `\n  ${name} = var.unknown\n`).join("");
      return `module "example_${index}" {\n  source = ${JSON.stringify(`./${source}`)}\n${inputs}}\n`;
    });
  workspace.write("main.tf", ['variable "unknown" {}\n', ...modules].join("\n"));
  cpSync(join(ROOT, providerPage.example), join(folder, "versions.tf"));

  expect(await workspace.engine("fmt", "-check", "-recursive")).toMatchObject({ ok: true, stdout: "", stderr: "" });
  expect(await workspace.engine("get")).toMatchObject({ ok: true, stderr: "" });
  const { valid, diagnostics } = JSON.parse((await workspace.engine("validate", "-json")).stdout);
  const problems = (diagnostics as { summary: string; detail: string; range?: { filename: string } }[])
    .filter(({ summary }) => !summary.includes("development overrides"))
    .map(({ summary, detail, range }) => `${range?.filename}: ${summary} ${detail}`);
  expect({ valid, problems }).toEqual({ valid: true, problems: [] });
});
