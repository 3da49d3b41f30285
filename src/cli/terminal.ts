import { createInterface } from "node:readline";
import { styleText } from "node:util";

export type Style = Parameters<typeof styleText>[0];

export function showsColour(stream: NodeJS.WriteStream = process.stdout): boolean {
  return Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb";
}

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return showsColour(stream) ? styleText(style, text, { validateStream: false }) : text;
}

const CONTROL = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Escapes, as JSON would, every character that could move the cursor, start a line or reorder one. */
export function oneLine(text: string): string {
  return text.replace(CONTROL, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Like `oneLine`, but keeps the message's line breaks. */
export function printable(text: string): string {
  return text.split(/\r?\n/).map(oneLine).join("\n");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export async function confirm(question: string, signal?: AbortSignal): Promise<boolean> {
  process.stderr.write(`\n${question} Type "yes" to go on: `);
  // The terminal itself edits the line, so that Ctrl-C stays a signal.
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return /^y(es)?$/i.test(value.trim());
}

/** Indented lines under a heading, or nothing if there are none. */
export const section = (heading: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [`${heading}:`, ...lines.map((line) => `  ${line}`), ""] : [];
