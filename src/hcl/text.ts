// How arbitrary text is spelt in HCL so that it stays text.

/** Characters that cannot be seen, or that reorder what a reviewer sees. */
const HIDDEN = /(?! )[\p{C}\p{Z}]/gu;
const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function escaped(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const hex = code.toString(16);
  return SHORT_ESCAPES[character] ?? (code > 0xffff ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`);
}

/** HCL has no spelling for a lone surrogate, so it becomes U+FFFD, as it does on its way to the engine. */
const visible = (text: string): string => text.replace(/\p{Cs}/gu, "\ufffd").replace(HIDDEN, escaped);

export function quoted(text: string): string {
  const inert = text
    .replace(/["\\]/g, "\\$&")
    // A sign just before a doubled one would pair up with it.
    .replace(/[$%](?=[$%]\{)/g, escaped)
    .replace(/([$%])\{/g, "$1$1{");
  return `"${visible(inert)}"`;
}

/** In HCL 1 a bare `$` could start an interpolation, inside which no escapes are read. */
export const quotedInHcl1 = (text: string): string =>
  `"${visible(text.replace(/["\\]/g, "\\$&").replace(/\$/g, escaped))}"`;

export function commentLines(text: string): string[] {
  return text.split(/\r\n?|\n/).map((line) => `# ${visible(line)}`.trimEnd());
}
