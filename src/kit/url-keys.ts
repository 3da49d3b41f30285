// Tags and metadata keys that a request names in its URL.
import { unlessGone } from "../cloud/errors.ts";

type Pairs = Record<string, string>;

const isDots = (key: string): boolean => key === "." || key === "..";

/** In a URL, services take "/" for a separator, cut off ".json" or ".xml", and garble what is not ASCII. */
export const fitsInUrl = (key: string): boolean =>
  /^[ -~]+$/.test(key) && !/\/|\.(json|xml)$/.test(key) && !isDots(key);

/** A check for a map whose keys can be removed only through their URLs. */
export function unremovableKey(pairs: Pairs): string | undefined {
  const key = Object.keys(pairs).find(isDots);
  return key && `must not have the key "${key}", which no request could remove again`;
}

interface MapRequests {
  remove(key: string): Promise<unknown>;
  read(): Promise<Pairs | undefined>;
  replace(pairs: Pairs): Promise<unknown>;
}

/**
 * Removes keys one by one, so other writers' changes are safe. The whole map is rewritten only for a key that cannot be
 * put in a URL.
 */
export async function removeKeys(keys: readonly string[], { remove, read, replace }: MapRequests): Promise<void> {
  if (keys.every(fitsInUrl)) {
    for (const key of keys) await unlessGone(remove(key));
    return;
  }
  const present = Object.entries((await read()) ?? {});
  const kept = present.filter(([key]) => !keys.includes(key));
  if (kept.length < present.length) await replace(Object.fromEntries(kept));
}
