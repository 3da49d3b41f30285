import { distance } from "fastest-levenshtein";

const MOST_SUGGESTIONS = 3;

/** A sentence, with a space before it, that offers the names near a mistyped one. Empty if none is near. */
export function didYouMean(typed: string, names: Iterable<string>): string {
  const near = [...new Set(names)]
    .map((name) => ({ name, edits: distance(typed.toLowerCase(), name.toLowerCase()) }))
    .filter(({ name, edits }) => name !== typed && edits <= Math.max(2, typed.length / 4))
    .sort((a, b) => a.edits - b.edits);
  const offered = near.slice(0, MOST_SUGGESTIONS).map(({ name }) => JSON.stringify(name));
  return offered.length > 0 ? ` Did you mean ${offered.join(" or ")}?` : "";
}
