// Reads HCL's JSON syntax. `JSON.parse` will not do: a repeated key there is one more block, and it keeps only the last.
import { visit } from "jsonc-parser";
import { errorAt, MAX_DEPTH, TOO_DEEP } from "./limits.ts";

/** An array or object whose end is yet to come. An array has no keys. */
interface Open {
  readonly keys: string[];
  readonly values: unknown[];
}

const isNested = (value: unknown): boolean => typeof value === "object" && value !== null;

/** The blocks of a repeated key become one array, which means the same in HCL. Of repeated plain values the last counts. */
function toObject({ keys, values }: Open): object {
  const byKey = new Map<string, unknown[]>();
  for (const [index, key] of keys.entries()) {
    const earlier = byKey.get(key);
    if (earlier && isNested(earlier[0]) && isNested(values[index])) earlier.push(values[index]);
    else byKey.set(key, [values[index]]);
  }
  return Object.fromEntries([...byKey].map(([key, all]) => [key, all.length > 1 ? all.flat() : all[0]]));
}

/** An error names the file and the line, and never quotes the text. */
export function readHclJson(path: string, text: string): unknown {
  const outer: Open[] = [];
  let current: Open = { keys: [], values: [] };
  const begin = (offset: number): void => {
    if (outer.push(current) > MAX_DEPTH) throw errorAt(path, text, offset, TOO_DEEP);
    current = { keys: [], values: [] };
  };
  const end = (value: unknown): void => {
    current = outer.pop() ?? current;
    current.values.push(value);
  };
  visit(
    text,
    {
      onObjectBegin: begin,
      onArrayBegin: begin,
      onObjectProperty: (key) => void current.keys.push(key),
      onLiteralValue: (value) => void current.values.push(value),
      onObjectEnd: () => end(toObject(current)),
      onArrayEnd: () => end(current.values),
      onError: (_, offset) => {
        throw errorAt(path, text, offset, "this is not valid JSON");
      },
    },
    { disallowComments: true },
  );
  return current.values[0];
}
