/** Reads a boolean in any spelling that OpenStack's common library accepts. Anything else is undefined. */
export function parseBoolean(word: string): boolean | undefined {
  if (/^(1|t|true|on|y|yes)$/i.test(word)) return true;
  return /^(0|f|false|off|n|no)$/i.test(word) ? false : undefined;
}
