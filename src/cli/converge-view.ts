import { WRITING } from "../converge/lifecycles.ts";
import {
  type Action,
  type Json,
  KNOWN_AFTER_APPLY,
  type ObjectReport,
  type Report,
  SENSITIVE,
} from "../converge/report.ts";
import { abridge } from "../kit/search.ts";
import { oneLine, paint, printable, type Style } from "./terminal.ts";

export const WRITES = {
  create: { sign: "+", style: "green", doing: "creating", done: "created" },
  update: { sign: "~", style: "yellow", doing: "updating", done: "updated" },
  replace: { sign: "-/+", style: "red", doing: "replacing", done: "replaced" },
  delete: { sign: "-", style: "red", doing: "deleting", done: "deleted" },
} as const satisfies Record<Exclude<Action, "none">, { sign: string; style: Style; doing: string; done: string }>;

/** The report as JSON, without secrets. */
export function asJson(report: Report & { error?: string }): string {
  const objects = report.objects.map(({ secrets: _, ...rest }) => rest);
  return printable(JSON.stringify({ ...report, objects }, null, 2));
}

function formatValue(value: Json): string {
  if (value === KNOWN_AFTER_APPLY || value === SENSITIVE) return value;
  if (Array.isArray(value)) return `[${value.map(formatValue).join(", ")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return entries.length === 0 ? "{}" : `{ ${entries.map(([key, item]) => `${key}: ${formatValue(item)}`).join(", ")} }`;
}

function changeLines({ changes, action }: ObjectReport): string[] {
  const width = Math.max(...changes.map(({ field }) => field.length));
  return changes.map(({ field, before, after, sensitive }) => {
    const values = action === "create" || sensitive ? [after] : [before, after];
    return oneLine(`    ${field.padEnd(width)} = ${values.map(formatValue).join(" -> ")}`);
  });
}

function noteOn({ action, status, heldBecause, outdated }: ObjectReport, isDestroy: boolean): string {
  if (status === "held")
    return ` ${action === "delete" ? "is no longer declared, and stays" : "stays"}. ${heldBecause}`;
  if (action === "none") return " differs, and is left alone";
  if (action === "update" && outdated.length > 0)
    return ` is also outdated in ${outdated.join(", ")}, which needs --roll`;
  return action === "delete" && !isDestroy ? " is no longer declared" : "";
}

function entry(object: ObjectReport, isDestroy: boolean, stream: NodeJS.WriteStream): string[] {
  const { action, status, label, id, changes, error } = object;
  if (error !== undefined || (action === "none" && changes.length === 0)) return [];
  const { sign, style } =
    action === "none" || status === "held" ? ({ sign: "!", style: "yellow" } as const) : WRITES[action];
  const note = noteOn(object, isDestroy);
  const heading = paint(style, oneLine(`${sign} ${label}`), stream) + oneLine(`${id ? ` (${id})` : ""}${note}`);
  return [heading, ...(action === "delete" ? [] : changeLines(object))];
}

function countActions({ objects, operation }: Report, status: "planned" | "done"): string {
  const count = (test: (object: ObjectReport) => boolean): number => objects.filter(test).length;
  const actions: (keyof typeof WRITES)[] = operation.endsWith("destroy") ? [] : ["create", "update"];
  const isDue = (action: Action): boolean =>
    count((object) => object.action === action && object.status !== "held") > 0;
  if (isDue("replace")) actions.push("replace");
  if (actions.length === 0 || isDue("delete")) actions.push("delete");
  const written = actions.map((action) => {
    const total = count((object) => object.action === action && object.status === status);
    return `${total} ${status === "done" ? WRITES[action].done : `to ${action}`}`;
  });
  const others = Object.entries({
    unchanged: count((object) => object.action === "none" && object.error === undefined),
    outdated: count((object) => object.action === "replace" && object.status === "held"),
    "undeclared but kept": count((object) => object.action === "delete" && object.status === "held"),
    refused: count((object) => object.status === "refused"),
    failed: count((object) => object.status === "failed"),
    skipped: count((object) => object.status === "skipped"),
  });
  return [...written, ...others.filter(([, total]) => total > 0).map(([word, total]) => `${total} ${word}`)].join(", ");
}

const paragraphs = (...blocks: string[][]): string =>
  blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");

function serviceLines({ services, operation }: Report): string[] {
  const lines = Object.entries(services).map(([name, addresses]) => oneLine(`  ${name}: ${addresses.join(", ")}`));
  return lines.length === 0 || operation.endsWith("destroy") ? [] : ["Services:", ...lines];
}

/** Lists the objects that the stack leaves unchanged because it does not own them. */
function unownedLines({ objects, operation }: Report): string[] {
  const used = objects.filter(
    ({ lifecycle, action, error }) => WRITING.some((each) => each === lifecycle) && action === "none" && !error,
  );
  const fate = operation === "plan" ? "Used as they are" : "Kept";
  const reasons = { none: "they lack this stack's mark, which --adopt adds", other: "they belong to another stack" };
  return Object.entries(reasons).flatMap(([mark, reason]) => {
    const lines = used.filter((object) => object.mark === mark).map(({ label, id }) => oneLine(`${label} (${id})`));
    return lines.length === 0 ? [] : [`${fate}, since ${reason}:`, ...abridge(lines).map((line) => `  ${line}`)];
  });
}

/** What a run would do. */
export function preview(plan: Report, stream: NodeJS.WriteStream): string {
  const entries = plan.objects.flatMap((object) => entry(object, plan.operation === "plan-destroy", stream));
  const unchecked = [...new Set(plan.objects.flatMap((object) => object.unchecked))].sort();
  const notes =
    unchecked.length === 0 ? [] : [`Not compared, as the cloud does not show them: ${unchecked.join(", ")}.`];
  if (plan.changed || !plan.ok) {
    return paragraphs(entries, unownedLines(plan), notes, [
      paint("bold", `Plan: ${countActions(plan, "planned")}.`, stream),
    ]);
  }
  const verdict = plan.operation === "plan" ? "Nothing to change." : "Nothing to delete.";
  return paragraphs(entries, unownedLines(plan), notes, [paint("bold", verdict, stream)], serviceLines(plan));
}

/** What a run did. */
export function outcome(result: Report): string {
  const summary = `${result.ok ? "Done" : "Not finished"}: ${countActions(result, "done")}.`;
  return paragraphs([paint("bold", summary)], serviceLines(result));
}

/** Warnings and errors, a message each, for standard error. */
export function problems({ objects }: Report): string[] {
  const say = (heading: string, style: Style, label: string, text: string): string =>
    `${paint(style, heading, process.stderr)} ${oneLine(label)}: ${printable(text).replaceAll("\n", "\n    ")}`;
  const having = (skipped: boolean): ObjectReport[] =>
    objects.filter(({ error, status }) => error !== undefined && (status === "skipped") === skipped);
  return [
    ...objects.flatMap(({ label, warnings }) => warnings.map((text) => say("Warning:", "yellow", label, text))),
    ...having(true).map(({ label, error = "" }) => say("Skipped:", "dim", label, error)),
    ...having(false).map(({ label, error = "" }) => say("Error:", "red", label, error)),
  ];
}
