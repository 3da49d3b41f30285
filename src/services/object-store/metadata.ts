// The metadata of an account, a container or an object. Keys that the configuration never had are left alone.

import { trimmed } from "../../kit/text-fields.ts";
import { type Field, string } from "../../schema/field.ts";
import type { Draft } from "../../schema/operations.ts";
import { holdsUnknown, isRecord } from "../../schema/values.ts";
import type { SwiftHeaders } from "./api.ts";
import { NOTE_KEY } from "./segments.ts";
import { fitsHeader } from "./text.ts";

type Metadata = Record<string, string>;
type MetadataField = Field<Metadata, "optional", Readonly<Metadata>>;
type Owner = "account" | "container" | "object";

/** Swift knows neither case nor underscores in a key. */
export const folded = (key: string): string => key.toLowerCase().replaceAll("_", "-");

/** As upstream spells the headers that it reads. */
export const titled = (key: string): string => key.replace(/(^|-)[a-z]/g, (start) => start.toUpperCase());

export const isSigningKey = (key: string): boolean => /temp-url-key(-2)?$/.test(key);

function problemOf(metadata: Metadata): string | undefined {
  const seen = new Set<string>();
  for (const [key, value] of Object.entries(metadata)) {
    const shown = JSON.stringify(key);
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(key)) return `has the key ${shown}, which is not valid in an HTTP header's name`;
    if (!fitsHeader(value)) return `must have one line without control characters under ${shown}`;
    if (seen.has(folded(key))) return `has the key ${shown} twice: case means nothing, and "_" is the same as "-"`;
    seen.add(folded(key));
  }
  return undefined;
}

export const metadataField = (doc: string): MetadataField =>
  string(`${doc} Case means nothing in a key. Keys that others set are left alone.`)
    .canonical(trimmed)
    .map()
    .check(problemOf);

/** The pairs in a reply, by folded key. */
export function metadataIn(owner: Owner, headers: SwiftHeaders): Map<string, string> {
  const prefix = `x-${owner}-meta-`;
  const pairs = Object.entries(headers).filter(([name]) => name.startsWith(prefix));
  return new Map(pairs.map(([name, value]) => [folded(name.slice(prefix.length)), value ?? ""]));
}

/** Our keys, as we spell them. An import takes all but the keys for temporary URLs, which its plan would print. */
export function readMetadata(owner: Owner, headers: SwiftHeaders, known: Metadata, importing: boolean): Metadata {
  const all = metadataIn(owner, headers);
  const keys = importing
    ? [...all.keys()].filter((key) => !isSigningKey(key) && key !== NOTE_KEY).map(titled)
    : Object.keys(known);
  // Swift stores no empty value.
  const kept = keys.filter((key) => all.has(folded(key)) || !known[key]?.trim());
  return Object.fromEntries(kept.map((key) => [key, all.get(folded(key)) ?? ""]));
}

const foldedPairs = (metadata: Metadata): Map<string, string> =>
  new Map(Object.entries(metadata).map(([key, value]) => [folded(key), value.trim()]));

/** The folded keys that were ours and are no longer wanted. Only an operator ends a quota. */
export function droppedKeys(owner: Owner, prior: Metadata, wanted: Metadata): string[] {
  const kept = foldedPairs(wanted);
  const stays = (key: string): boolean => kept.has(key) || (owner === "account" && key === "quota-bytes");
  return [...foldedPairs(prior).keys()].filter((key) => !stays(key));
}

/** The wanted pairs that are not in force yet, by folded key. */
export function newPairs(prior: Metadata, wanted: Metadata): [string, string][] {
  const had = foldedPairs(prior);
  return [...foldedPairs(wanted)].filter(([key, value]) => (had.get(key) ?? "") !== value);
}

/** Plans no change for one of spelling alone. */
export function planMetadata(owner: Owner, draft: Draft<{ metadata: MetadataField }>): void {
  const prior = draft.prior?.metadata;
  const asked = draft.config.metadata;
  if (!prior || !isRecord(asked) || holdsUnknown(asked)) return;
  const wanted = asked as Metadata;
  const dropped = droppedKeys(owner, prior, wanted);
  if (dropped.length + newPairs(prior, wanted).length === 0) draft.keep("metadata");
}

/** The headers that set the wanted pairs, and remove none. */
export function pairHeaders(owner: Owner, prior: Metadata, wanted: Metadata): SwiftHeaders {
  return Object.fromEntries(newPairs(prior, wanted).map(([key, value]) => [`x-${owner}-meta-${key}`, value]));
}

/** The headers that take an account or a container from one set of our pairs to another. */
export function metadataChanges(owner: Owner, prior: Metadata, wanted: Metadata): SwiftHeaders {
  const removals = droppedKeys(owner, prior, wanted).map((key) => [`x-remove-${owner}-meta-${key}`, "x"]);
  return { ...Object.fromEntries(removals), ...pairHeaders(owner, prior, wanted) };
}
