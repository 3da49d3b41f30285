import type { Body } from "../cloud/rest/collection.ts";
import { isBlank } from "../schema/values.ts";

/** What several `scheduler_hints` blocks ask of Nova or Cinder, together. Their lists add up. */
export function mergeHints(blocks: readonly Body[]): Body {
  const body = new Map<string, unknown>();
  for (const [key, value] of blocks.flatMap((each) => Object.entries(each))) {
    const earlier = body.get(key);
    if (!isBlank(value)) body.set(key, Array.isArray(earlier) ? earlier.concat(value) : value);
  }
  return Object.fromEntries(body);
}
