/** A value as JSON would give it, or `undefined` where that takes evaluating. A lone name or number is text. */
export type Literal = string | boolean | null | undefined | Literal[] | { readonly [key: string]: Literal };

export interface Body {
  readonly arguments: Map<string, Literal>;
  readonly blocks: Block[];
}

export interface Block extends Body {
  readonly type: string;
  readonly labels: string[];
  /** Offsets in the text, from the type to just past the closing brace. */
  readonly start: number;
  readonly end: number;
}

/** Blanks and comments, then one token: a heredoc's first line, a word, a comparison or any character. */
const TOKEN =
  /(?:[ \t\r\uFEFF]|#[^\n]*|\/\/[^\n]*|\/\*[\s\S]*?(?:\*\/|$))*(<<-?[\p{L}_][\p{L}\p{N}_-]*\r?\n|[\p{L}\p{N}_-]+|==|[\s\S]|$)/uy;
const STRING_MARK = /\\.|\$\$\{|%%\{|[$%]\{|["\n]/g;
const WORD = /^[\p{L}\p{N}_]/u;
const OPENERS = new Set(["(", "[", "{"]);
const CLOSERS = new Set([")", "]", "}"]);
const ENDS = new Set(["", "\n", ",", ...CLOSERS]);

class Reader {
  /** The current token. It is `""` at the end, and `"` for a whole string or heredoc. */
  token = "";
  /** The current string's text, unless it is a template. */
  string: string | undefined;
  start = 0;
  position = 0;
  readonly #path: string;
  readonly #text: string;

  constructor(path: string, text: string) {
    this.#path = path;
    this.#text = text;
    this.next();
  }

  fail(problem: string, at = this.start): never {
    throw new Error(`${this.#path}, line ${this.#text.slice(0, at).split("\n").length}: ${problem}.`);
  }

  next(): void {
    TOKEN.lastIndex = this.position;
    const token = TOKEN.exec(this.#text)?.[1] ?? "";
    const start = TOKEN.lastIndex - token.length;
    this.position = TOKEN.lastIndex;
    const isHeredoc = token.startsWith("<<");
    this.string = token === '"' ? this.#quoted(start) : isHeredoc ? this.#heredoc(token, start) : undefined;
    this.token = isHeredoc ? '"' : token;
    this.start = start;
  }

  /** Moves from an opening bracket to the one that closes it. */
  skipGroup(): void {
    const start = this.start;
    for (let depth = 1; depth > 0; ) {
      this.next();
      if (this.token === "") this.fail("a bracket is never closed", start);
      depth += Number(OPENERS.has(this.token)) - Number(CLOSERS.has(this.token));
    }
  }

  #quoted(start: number): string | undefined {
    let isTemplate = false;
    for (;;) {
      STRING_MARK.lastIndex = this.position;
      const mark = STRING_MARK.exec(this.#text)?.[0];
      if (!mark || mark === "\n") this.fail("a string is never closed", start);
      this.position = STRING_MARK.lastIndex;
      if (mark === '"') break;
      if (mark !== "${" && mark !== "%{") continue;
      isTemplate = true;
      this.skipGroup();
    }
    if (isTemplate) return undefined;
    return this.#text
      .slice(start + 1, this.position - 1)
      .replace(
        /\\u([\da-f]{4})|\\(["\\])/gi,
        (_, code, same) => same ?? String.fromCharCode(Number.parseInt(code, 16)),
      );
  }

  #heredoc(opening: string, start: number): string | undefined {
    const closing = new RegExp(`^[ \\t]*${opening.replace(/^<<-?/, "").trim()}[ \\t]*$`, "gm");
    closing.lastIndex = this.position;
    const end = closing.exec(this.#text) ?? this.fail("a heredoc is never closed", start);
    const text = this.#text.slice(this.position, end.index);
    this.position = closing.lastIndex;
    return /[$%]\{/.test(text) ? undefined : text;
  }
}

const at = (reader: Reader, ...tokens: string[]): boolean => tokens.includes(reader.token);
const atName = (reader: Reader): boolean => at(reader, '"') || WORD.test(reader.token);

function takeName(reader: Reader): string {
  const name = reader.string ?? reader.token;
  reader.next();
  return name;
}

function skipExpression(reader: Reader): void {
  for (; !ENDS.has(reader.token); reader.next()) if (OPENERS.has(reader.token)) reader.skipGroup();
}

function readObject(reader: Reader): Literal {
  const start = reader.start;
  const members: [string, Literal][] = [];
  for (reader.next(); !at(reader, "}"); ) {
    if (at(reader, "", ")", "]")) reader.fail("a bracket is never closed", start);
    const key = atName(reader) ? takeName(reader) : undefined;
    if (key !== undefined && at(reader, "=", ":")) members.push([key, readValue(reader)]);
    else if (at(reader, "\n", ",")) reader.next();
    else skipExpression(reader);
  }
  return Object.fromEntries(members);
}

function readList(reader: Reader): Literal {
  const start = reader.start;
  const elements: Literal[] = [];
  while (!at(reader, "]")) {
    if (at(reader, "", ")", "}")) reader.fail("a bracket is never closed", start);
    elements.push(readValue(reader));
  }
  return elements.filter((element) => element !== undefined);
}

/** Reads what follows the current token. */
function readValue(reader: Reader): Literal {
  reader.next();
  let value: Literal;
  if (at(reader, "{", "[", '"') || WORD.test(reader.token)) {
    if (at(reader, "{")) value = readObject(reader);
    else if (at(reader, "[")) value = readList(reader);
    else if (at(reader, "true", "false", "null")) value = JSON.parse(reader.token);
    else value = at(reader, '"') ? reader.string : reader.token;
    reader.next();
  }
  if (ENDS.has(reader.token)) return value;
  skipExpression(reader);
  return undefined;
}

function readBody(reader: Reader, closer: string): Body {
  const body: Body = { arguments: new Map(), blocks: [] };
  const opened = reader.start;
  while (!at(reader, closer)) {
    if (at(reader, "\n")) {
      reader.next();
      continue;
    }
    if (at(reader, "")) reader.fail("a block is never closed", opened);
    if (!atName(reader)) reader.fail("expected an argument or a block");
    const start = reader.start;
    const type = takeName(reader);
    if (at(reader, "=")) {
      body.arguments.set(type, readValue(reader));
      continue;
    }
    const labels: string[] = [];
    while (atName(reader)) labels.push(takeName(reader));
    if (!at(reader, "{")) reader.fail('expected "=" or "{"');
    reader.next();
    body.blocks.push({ type, labels, start, ...readBody(reader, "}"), end: reader.position });
    reader.next();
  }
  return body;
}

/** Finds the blocks and arguments of an HCL file. An error names the line, and never quotes the text. */
export function outlineHcl(path: string, text: string): Body {
  return readBody(new Reader(path, text), "");
}
