// Splits HCL into tokens. Each call of `next`:
// 1. skips blanks and comments;
// 2. takes a word, a string, a heredoc or one character;
// 3. inside a string or a heredoc, skips each `${…}` and `%{…}` by scanning it as code.
// No pattern here repeats a group, because a long match of one overflows the stack of Node's regular expressions.
import { errorAt, MAX_DEPTH, TOO_DEEP } from "./limits.ts";

/** Configurations and lock files are HCL 2. The CLI configuration is HCL 1, which has no templates. */
export type Dialect = "hcl1" | "hcl2";

export const OPENERS = new Set(["(", "[", "{"]);
export const CLOSERS = new Set([")", "]", "}"]);

const NOT_BLANK = /[^ \t\r\uFEFF]/g;
const NOT_WORD = /[^\p{ID_Continue}-]/gu;
const NEWLINE = /\n/g;
/** What the engines trim around a heredoc's end marker, such as a no-break space. A newline is not trimmed. */
const NOT_PADDING = /[\P{White_Space}\n]/gu;
const STRING_MARK = /\\[^\n]|\$\$\{|%%\{|[$%]\{|["\n]/g;
const HEREDOC_MARK = /\$\$\{|%%\{|[$%]\{|\n/g;
const HCL1_STRING_MARK = /\\[^\n]|\$\{|["\n{}]/g;
const ESCAPE = /\\(?:u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|["\\nrt])/g;

const opensTemplate = (mark: string): boolean => mark === "${" || mark === "%{";

const unescaped = (text: string): string =>
  text.replace(ESCAPE, (sequence) =>
    sequence[1] === "U" ? String.fromCodePoint(Number.parseInt(sequence.slice(2), 16)) : JSON.parse(`"${sequence}"`),
  );

/** Removes the indentation that all lines of a `<<-` heredoc share. Blank lines stay as they are. */
function unindented(text: string): string {
  const lines = text.split("\n").map((line) => ({ line, indent: line.search(/\S/) }));
  const shared = lines.reduce((least, { indent }) => (indent < 0 ? least : Math.min(least, indent)), text.length);
  return lines.map(({ line, indent }) => (indent < 0 ? line : line.slice(shared))).join("\n");
}

export class Scanner {
  /** The current token. It is `""` at the end, and `"` for a whole string or heredoc. */
  token = "";
  /** The text of the current word or string. A template has none. */
  text: string | undefined;
  /** The current token's offsets in the source. */
  start = 0;
  end = 0;
  #depth = 0;
  readonly #path: string;
  readonly #source: string;
  readonly #dialect: Dialect;
  readonly #onToken: ((token: string) => void) | undefined;

  /** `onToken` also gets the tokens within templates, ahead of their string's own. */
  constructor(path: string, source: string, dialect: Dialect, onToken?: (token: string) => void) {
    this.#onToken = onToken;
    this.#path = path;
    this.#source = source;
    this.#dialect = dialect;
    this.next();
  }

  fail(problem: string, offset = this.start): never {
    throw errorAt(this.#path, this.#source, offset, problem);
  }

  /** The source from `offset` up to the current token. */
  since(offset: number): string {
    return this.#source.slice(offset, this.start);
  }

  at(...tokens: string[]): boolean {
    return tokens.includes(this.token);
  }

  next(): void {
    const start = this.#skipBlanksAndComments();
    const wordEnd = this.#find(NOT_WORD, start);
    const isWord = wordEnd > start;
    this.end = isWord ? wordEnd : start + (this.#source.startsWith("==", start) ? 2 : 1);
    let token = this.#source.slice(start, this.end);
    let text = isWord ? token : undefined;
    const marker = this.#source.startsWith("<<", start) && this.#heredocMarker(start);
    if (marker) [token, text] = ['"', this.#heredoc(start, marker)];
    else if (token === '"') text = this.#dialect === "hcl1" ? this.#hcl1String(start) : this.#string(start);
    else if (OPENERS.has(token)) this.#descend(start);
    else if (CLOSERS.has(token)) this.#depth--;
    this.token = token;
    this.text = text;
    this.start = start;
    this.#onToken?.(token);
  }

  /** Moves from an opening bracket to the one that closes it. */
  skipGroup(start = this.start): void {
    for (const depth = this.#depth; this.#depth >= depth; ) {
      this.next();
      if (this.token === "") this.fail("a bracket is never closed", start);
    }
  }

  #descend(offset: number): void {
    if (++this.#depth > MAX_DEPTH) this.fail(TOO_DEEP, offset);
  }

  /** The offset of the next match, or else the end of the source. */
  #find(pattern: RegExp, from: number): number {
    pattern.lastIndex = from;
    return pattern.exec(this.#source)?.index ?? this.#source.length;
  }

  /** Moves past the next match and returns it. It is `""` if there is none. */
  #take(pattern: RegExp): string {
    pattern.lastIndex = this.end;
    const mark = pattern.exec(this.#source)?.[0] ?? "";
    if (mark) this.end = pattern.lastIndex;
    return mark;
  }

  #skipBlanksAndComments(): number {
    const source = this.#source;
    for (let at = this.#find(NOT_BLANK, this.end); ; at = this.#find(NOT_BLANK, at)) {
      if (source[at] === "#" || source.startsWith("//", at)) return this.#find(NEWLINE, at);
      if (!source.startsWith("/*", at)) return at;
      const closing = source.indexOf("*/", at + 2);
      if (closing === -1) this.fail("a comment is never closed", at);
      at = closing + 2;
    }
  }

  #skipTemplate(): void {
    this.#descend(this.end);
    this.skipGroup(this.end);
  }

  #string(start: number): string | undefined {
    let isTemplate = false;
    for (let mark = this.#take(STRING_MARK); mark !== '"'; mark = this.#take(STRING_MARK)) {
      if (mark === "" || mark === "\n") this.fail("a string is never closed", start);
      if (!opensTemplate(mark)) continue;
      isTemplate = true;
      this.#skipTemplate();
    }
    return isTemplate ? undefined : unescaped(this.#source.slice(start + 1, this.end - 1));
  }

  /** HCL 1 only counts the braces after a `${`. Until they balance, quotes and newlines are text. */
  #hcl1String(start: number): string {
    for (let braces = 0; ; ) {
      const mark = this.#take(HCL1_STRING_MARK);
      if (mark === "" || (mark === "\n" && braces === 0)) this.fail("a string is never closed", start);
      if (mark === '"' && braces === 0) return unescaped(this.#source.slice(start + 1, this.end - 1));
      if (mark === "${" || (mark === "{" && braces > 0)) braces++;
      else if (mark === "}" && braces > 0) braces--;
    }
  }

  /** Moves to a heredoc's first line of text, and returns its end marker. */
  #heredocMarker(start: number): string {
    const from = start + (this.#source[start + 2] === "-" ? 3 : 2);
    const to = this.#find(NOT_WORD, from);
    const newline = this.#source[to] === "\r" ? to + 1 : to;
    if (to === from || this.#source[newline] !== "\n")
      this.fail("`<<` must be followed by a marker and the end of the line", start);
    this.end = newline + 1;
    return this.#source.slice(from, to);
  }

  /** If the line that starts here holds only the marker, this moves to the end of that line. */
  #takeEndMarker(marker: string): boolean {
    const from = this.#find(NOT_PADDING, this.end);
    const to = this.#find(NOT_WORD, from);
    const lineEnd = this.#find(NOT_PADDING, to);
    if (this.#source.slice(from, to) !== marker || (this.#source[lineEnd] ?? "\n") !== "\n") return false;
    this.end = lineEnd;
    return true;
  }

  #heredoc(start: number, marker: string): string | undefined {
    const first = this.end;
    const marks = this.#dialect === "hcl1" ? NEWLINE : HEREDOC_MARK;
    let isTemplate = false;
    let lineStart = first;
    for (; !this.#takeEndMarker(marker); lineStart = this.end) {
      for (let mark = this.#take(marks); mark !== "\n"; mark = this.#take(marks)) {
        if (mark === "") this.fail("a heredoc is never closed", start);
        if (!opensTemplate(mark)) continue;
        isTemplate = true;
        this.#skipTemplate();
      }
    }
    if (isTemplate) return undefined;
    const text = this.#source.slice(first, lineStart);
    return this.#source[start + 2] === "-" ? unindented(text) : text;
  }
}
