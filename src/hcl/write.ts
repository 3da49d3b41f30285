// Lays a document out exactly as the engine's `fmt` would.
import { type Body, type Expression, type Item, Reference, verbatim } from "./document.ts";
import { WORLD_LETTERS } from "./identifier.ts";
import { commentLines, quoted } from "./text.ts";

/** A list whose items take more columns than this gets a line for each. */
const WIDEST_LIST = 72;
const BARE_KEY = /^(?!(?:for|null|true|false)$)[A-Za-z_][\w-]*$/;
const ONE_COLUMN_EACH = new RegExp(`^[ -~\\u00c0-\\u024fΑ-ΩЀ-Я${WORLD_LETTERS}]*$`, "u");

/** A finished line, or an assignment whose `=` is yet to be aligned with its neighbours'. */
type Line = string | { key: string; value: string };

const isList = (value: Expression): value is readonly Expression[] => Array.isArray(value);
const indented = (lines: string[]): string[] => lines.map((line) => line && `  ${line}`);

function aligned(lines: Line[]): string[] {
  const runs: { width: number; lines: Line[] }[] = [];
  for (const line of lines) {
    const run = runs.at(-1);
    const width = typeof line === "string" ? 0 : line.key.length;
    if (run?.width && width) {
      run.width = Math.max(run.width, width);
      run.lines.push(line);
    } else runs.push({ width, lines: [line] });
  }
  return runs.flatMap((run) =>
    run.lines.map((line) => (typeof line === "string" ? line : `${line.key.padEnd(run.width)} = ${line.value}`)),
  );
}

function laidOut(lines: Line[]): string[] {
  const kept = lines.filter((line, index) => line !== "" || Boolean(lines[index - 1]));
  return aligned(kept.at(-1) === "" ? kept.slice(0, -1) : kept);
}

function braced(opening: string, lines: Line[]): string[] {
  const inside = laidOut(lines);
  return inside.length === 0 ? [`${opening}{}`] : [`${opening}{`, ...indented(inside), "}"];
}

function assignment(key: string, expression: Expression): Line[] {
  const [value = "", ...rest] = expressionLines(expression);
  if (rest.length > 0) return [`${key} = ${value}`, ...rest];
  // `fmt` counts grapheme clusters, whose rules change with the engine's Unicode version. Alone, a key needs no count.
  return ONE_COLUMN_EACH.test(key) ? [{ key, value }] : ["", { key, value }, ""];
}

function bracketed(items: string[][]): string[] {
  return ["[", ...indented(items.flatMap((lines) => lines.with(-1, `${lines.at(-1)},`))), "]"];
}

function listLines(list: readonly Expression[]): string[] {
  const items = list.map(expressionLines);
  const inline = items.flat().join(", ");
  const fits = items.length === 1 || inline.length <= WIDEST_LIST;
  if (fits && items.every((lines) => lines.length === 1)) return [`[${inline}]`];
  return bracketed(items);
}

/** A list with a line for each item even where they would fit on one, as the engines write a lock file's hashes. */
export const multilineList = (list: readonly Expression[]): Expression =>
  verbatim(bracketed(list.map(expressionLines)).join("\n"));

function expressionLines(value: Expression): string[] {
  if (typeof value === "string") return [quoted(value)];
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`HCL has no number ${value}`);
  if (value === null || typeof value !== "object") return [String(value)];
  if (value instanceof Reference) return value.path.split("\n");
  if (isList(value)) return listLines(value);
  return braced(
    "",
    Object.entries(value).flatMap(([key, each]) => assignment(BARE_KEY.test(key) ? key : quoted(key), each)),
  );
}

function itemLines(item: Item): Line[] {
  switch (item.kind) {
    case "attribute":
      return assignment(item.name, item.value);
    case "block":
      return [...braced(`${[item.type, ...item.labels.map(quoted)].join(" ")} `, bodyLines(item.body)), ""];
    case "comment":
      return commentLines(item.text);
    case "blank":
      return [""];
  }
}

function bodyLines(body: Body): Line[] {
  return body.flatMap((item, index) => {
    // A comment stays attached to the block below it.
    const setOff = item.kind === "block" && body[index - 1]?.kind !== "comment";
    return setOff ? ["", ...itemLines(item)] : itemLines(item);
  });
}

export function writeHcl(body: Body): string {
  return laidOut(bodyLines(body))
    .map((line) => `${line}\n`)
    .join("");
}
