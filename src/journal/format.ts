// The journal's records. docs/guides/recover.md describes them for users.
import * as v from "valibot";

export const VERSION = 1;

const texts = v.array(v.string());
/** Pairs of a path and the hash of the value there. */
export const leaves = v.array(v.tuple([v.string(), v.string()]));
export type Leaves = v.InferOutput<typeof leaves>;

const processShape = v.object({ pid: v.pipe(v.number(), v.integer(), v.minValue(1)), start: v.string() });
export type ProcessId = v.InferOutput<typeof processShape>;

export const loginShape = v.object({ host: v.string(), scope: v.string(), region: v.string() });
export type Login = v.InferOutput<typeof loginShape>;

export const sameLogin = (one: Login, other: Login): boolean =>
  one.host === other.host && one.scope === other.scope && one.region === other.region;

/** A file's first line. */
export const headerShape = v.object({
  version: v.literal(VERSION),
  workspace: v.string(),
  /** A hash of where the backend keeps the state. */
  backend: v.string(),
  login: loginShape,
  engine: processShape,
  provider: processShape,
});
export type Header = v.InferOutput<typeof headerShape>;

/** One create. Each later line with the same `n` adds to it. */
export const entryShape = v.object({
  n: v.number(),
  type: v.string(),
  arguments: leaves,
  /** Set where it is not the provider's. */
  region: v.optional(v.string()),
  /** When it began, or last sent a request. */
  at: v.number(),
  /** Unset for a create that has sent nothing yet, or that only sets something on another object. */
  evidence: v.optional(
    v.object({
      token: v.optional(v.string()),
      id: v.optional(v.string()),
      digest: v.optional(v.string()),
      older: v.optional(texts),
      certain: v.boolean(),
    }),
  ),
  /** The import id of an object that the request names, and may not have made. */
  expected: v.optional(v.string()),
  /** When the reply to that request came. */
  answered: v.optional(v.number()),
  /** The object's id in its collection, for an import, and in a state. */
  objectId: v.optional(v.string()),
  importId: v.optional(v.string()),
  id: v.optional(v.string()),
  /** When the engine was answered. */
  finished: v.optional(v.number()),
  /** The answer was an error, so the engine would have tainted the object. */
  failed: v.optional(v.boolean()),
  /** The values that the cloud chose. */
  shows: v.optional(leaves),
  /** The last search found nothing. */
  absent: v.optional(v.boolean()),
  /** The import ids of objects that may be its own. */
  alike: v.optional(texts),
  /** `recover` has waited for an unfinished object, and has tried to remove its token. */
  ready: v.optional(v.boolean()),
  /** Nothing is left to recover: the object is in the state, is gone, or was never made. */
  closed: v.optional(v.boolean()),
});
export type Entry = v.InferOutput<typeof entryShape>;

/** Whether it may stand for an object that no state holds. */
export const isOpen = (entry: Entry): boolean => entry.evidence !== undefined && !entry.closed;
