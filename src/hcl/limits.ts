// The limits on a file that is read. docs/command-line.md states them.

export const MAX_FILE_MIB = 32;

/** The readers recurse, and this keeps them well inside Node's stack. */
export const MAX_DEPTH = 500;

export const TOO_DEEP = `it is nested more than ${MAX_DEPTH} levels deep`;

/** Names the file and the line. It never quotes the text, which may hold a secret. */
export function errorAt(path: string, text: string, offset: number, problem: string): Error {
  let line = 1;
  for (let at = text.indexOf("\n"); at !== -1 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return new Error(`${path}, line ${line}: ${problem}.`);
}
