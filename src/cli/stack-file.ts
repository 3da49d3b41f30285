import { realpath, stat } from "node:fs/promises";
import { dirname, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { createJiti } from "jiti";
import * as library from "../index.ts";
import { messageOf } from "./terminal.ts";

const OWN_CODE = dirname(import.meta.dirname) + sep;
const FRAME = /^\s+at (?:async )?(?:[^/]*? \()?((?:file:\/\/)?\/.*):(\d+):\d+\)?$/gm;
const PARSE_ERROR = /^\w+: (.*?)\s*\n (\/.*):(\d+):\d+$/s;

const place = (path: string, line: string): string => `${relative(".", path)}:${line}`;

/** The innermost line of the user's own code in an error's stack trace. */
function origin(error: unknown): string | undefined {
  const trace = error instanceof Error ? (error.stack ?? "") : "";
  for (const [, location = "", line = ""] of trace.matchAll(FRAME)) {
    const path = location.startsWith("file:") ? fileURLToPath(location) : location;
    if (!path.startsWith(OWN_CODE) && !path.includes(`${sep}node_modules${sep}`)) return place(path, line);
  }
  return undefined;
}

function explain(error: unknown, file: string): string {
  const message = messageOf(error);
  const [, problem, path, line] = message.match(PARSE_ERROR) ?? [];
  if (path && line) return `${place(path, line)}: syntax error: ${problem}`;
  return `${origin(error) ?? file}: ${message.replace(/\nRequire stack:.*/s, "")}`;
}

/** The stack that a file declares with its default export, under the `name` that it exports, and its hooks. */
export async function loadStack(
  file: string,
  options: library.StackOptions,
): Promise<{ stack: library.Stack; hooks: library.RollHooks }> {
  const found = await stat(file).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "ENOENT" ? new Error(`${file}: there is no such file.`) : error;
  });
  if (!found.isFile()) throw new Error(`${file} is not a file. Name the stack file itself, such as stack.ts.`);
  const loader = createJiti(import.meta.url, {
    fsCache: false, // a stack file may hold secrets
    interopDefault: false,
    tryNative: false,
    // The file must import this command's own copy of the library, even if another is installed beside it.
    virtualModules: { stackwright: library },
  });
  Error.stackTraceLimit = 50;
  try {
    const exported = await loader.import<{ default?: unknown; name?: unknown } & library.RollHooks>(
      await realpath(file),
    );
    const { default: declare, name, drain, checkHealth } = exported;
    if (typeof declare !== "function") {
      throw new Error("its default export must be a function: export default (stack: Stack) => { ... }");
    }
    // A name read from an unset variable must not select the unnamed stack.
    if (Object.keys(exported).includes("name") && typeof name !== "string")
      throw new Error("the name that it exports must be a string.");
    const stack = new library.Stack({ ...options, name: typeof name === "string" ? name : undefined });
    await declare(stack);
    return { stack, hooks: { drain, checkHealth } };
  } catch (error) {
    throw new Error(explain(error, file), { cause: error });
  }
}
