// Finds the blocks, arguments and literal values of an HCL file. It evaluates nothing, and skips other expressions.
//
// It is written by hand because no library fits. @cdktf/hcl2json and hcl2-parser give JSON with no offsets, which
// the edit of a lock file needs. Tree-sitter's HCL grammar has them, but its package builds a native addon, and it
// refuses files that the engines accept: a heredoc's end marker after a no-break space, and the quoted names of a CLI
// configuration.
import { CLOSERS, OPENERS, Scanner } from "./scanner.ts";

/** A value as JSON would give it, or `undefined` where that takes evaluating. A lone name or number is text. */
export type Literal = string | boolean | null | undefined | Literal[] | { readonly [key: string]: Literal };

export interface Body {
  readonly arguments: Map<string, Literal>;
  /** Each argument's expression as it is written, with any comment on its line. */
  readonly expressions: Map<string, string>;
  readonly blocks: Block[];
}

export interface Block extends Body {
  readonly type: string;
  readonly labels: string[];
  /** Offsets in the text, from the type to just past the closing brace. */
  readonly start: number;
  readonly end: number;
}

const ENDS = new Set(["", "\n", ",", ...CLOSERS]);

const atName = (scanner: Scanner): boolean => scanner.at('"') || scanner.text !== undefined;

function takeName(scanner: Scanner): string {
  const name = scanner.text ?? scanner.token;
  scanner.next();
  return name;
}

function skipExpression(scanner: Scanner): void {
  for (; !ENDS.has(scanner.token); scanner.next()) if (OPENERS.has(scanner.token)) scanner.skipGroup();
}

function readObject(scanner: Scanner): Literal {
  const start = scanner.start;
  const members: [string, Literal][] = [];
  for (scanner.next(); !scanner.at("}"); ) {
    if (scanner.at("", ")", "]")) scanner.fail("a bracket is never closed", start);
    const key = atName(scanner) ? takeName(scanner) : undefined;
    if (key !== undefined && scanner.at("=", ":")) members.push([key, readValue(scanner)]);
    else if (scanner.at("\n", ",")) scanner.next();
    else skipExpression(scanner);
  }
  return Object.fromEntries(members);
}

function readList(scanner: Scanner): Literal {
  const start = scanner.start;
  const elements: Literal[] = [];
  while (!scanner.at("]")) {
    if (scanner.at("", ")", "}")) scanner.fail("a bracket is never closed", start);
    elements.push(readValue(scanner));
  }
  return elements.filter((element) => element !== undefined);
}

/** Reads what follows the current token. */
function readValue(scanner: Scanner): Literal {
  scanner.next();
  let value: Literal;
  if (scanner.at("{", "[") || atName(scanner)) {
    if (scanner.at("{")) value = readObject(scanner);
    else if (scanner.at("[")) value = readList(scanner);
    else if (scanner.at("true", "false", "null")) value = JSON.parse(scanner.token);
    else value = scanner.text;
    scanner.next();
  }
  if (ENDS.has(scanner.token)) return value;
  skipExpression(scanner);
  return undefined;
}

/** Reads up to the token `closer`, which is `""` for a whole file. */
function readBody(scanner: Scanner, closer: string): Body {
  const body: Body = { arguments: new Map(), expressions: new Map(), blocks: [] };
  const opened = scanner.start;
  while (!scanner.at(closer)) {
    if (scanner.at("\n")) {
      scanner.next();
      continue;
    }
    if (scanner.at("")) scanner.fail("a block is never closed", opened);
    if (!atName(scanner)) scanner.fail("expected an argument or a block");
    const start = scanner.start;
    const type = takeName(scanner);
    if (scanner.at("=")) {
      const { end } = scanner;
      body.arguments.set(type, readValue(scanner));
      body.expressions.set(type, scanner.since(end));
      continue;
    }
    const labels: string[] = [];
    while (atName(scanner)) labels.push(takeName(scanner));
    if (!scanner.at("{")) scanner.fail('expected "=" or "{"');
    scanner.next();
    body.blocks.push({ type, labels, start, ...readBody(scanner, "}"), end: scanner.end });
    scanner.next();
  }
  return body;
}

/** An error names the file and the line, and never quotes the text. */
export function readHcl(path: string, text: string): Body {
  return readBody(new Scanner(path, text, "hcl2"), "");
}
