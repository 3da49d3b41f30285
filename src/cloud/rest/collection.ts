import * as v from "valibot";
import type { ApiReply, Query } from "../connection.ts";
import { type ApiError, UnusableReplyError } from "../errors.ts";
import type { Service } from "../services.ts";
import type { Recovery } from "./recovery-rules.ts";

export type Body = Record<string, unknown>;

/** An object as the service shows it: the keys that hand-written code reads, and whatever else came. */
export type Row = { id: string } & Body;

/** An object as a reply showed it. */
export interface Shown {
  readonly object: Body;
  readonly requestId: string | undefined;
}

/** How one request can serve many objects. Only for a collection whose listed rows equal the objects' own reads. */
export interface Bulk {
  /** A list takes `id=` or `name=` several times. */
  readonly byId?: boolean;
  /** Otherwise, the query that puts the newest objects first. */
  readonly newestFirst?: Query;
  /** The filter for the project, where a list would otherwise show other projects' objects too. */
  readonly projectFilter?: string | undefined;
  /** The largest `limit` that the service takes, where it refuses a larger one. */
  readonly mostRows?: number;
  /** Some releases list everything whatever the `limit`, so no read waits for a list. */
  readonly mayIgnoreLimit?: boolean;
  /** A row holds the whole rows of another collection under this key. */
  readonly embeds?: { readonly key: string; readonly collection: Collection };
  /** A list takes this filter several times, and its values are the ids of another collection. */
  readonly owner?: { readonly key: string; readonly collection: Collection };
  /** One POST makes several objects, all or none, if they agree in this key. */
  readonly createsBy?: string;
  /** The status of a new object, by which a list of bare ids can be filtered. That list costs far less than a read. */
  readonly buildStatus?: string;
}

/** How a service tells the state of an object. */
export interface StatusRules {
  /** The key of a row that holds the status. */
  readonly key: string;
  /** The statuses of a change that is under way. */
  readonly pending?: RegExp;
  readonly failed: RegExp;
  /** The statuses of a deleted object that the service still shows. */
  readonly gone?: RegExp;
  /** The statuses that end the wait for a delete with an error. */
  readonly deleteFailed?: RegExp;
  /** A key that names the change under way while the status stays as it was. */
  readonly taskKey?: string;
}

/** Everything that describes a collection, except its path. */
export interface CollectionFacts<R extends Row = Row, Name extends string = string> {
  /** What messages call one object, such as "security group". It is also the kind of a `ref` to it. */
  readonly name: Name;
  readonly service: Service;
  /** The path that lists complete rows, where it is not `path`. */
  readonly listPath?: readonly string[];
  /** The path that serves an object's tags, where it is not `path`. */
  readonly tagPath?: readonly string[];
  /** The key that wraps one object; none where the service sends it bare. */
  readonly envelope?: string;
  readonly listEnvelope: string;
  readonly shape: v.GenericSchema<unknown, R>;
  /** The key that identifies an object, where it is not `id`. */
  readonly idKey?: string;
  /** That key holds a URL, of which only the last segment counts. */
  readonly idInUrl?: boolean;
  /** The project in whose name the requests are made, for Designate. */
  readonly actsFor?: string | undefined;
  /** The microversion for reads, and the lowest for writes. */
  readonly microversion?: string;
  /** The microversion that each key of a written body needs. */
  readonly microversionByKey?: Readonly<Record<string, string>>;
  /** What a list needs to show every object. */
  readonly listQuery?: Query;
  /** Keys of a row that a list cannot be filtered by. */
  readonly refusedFilters?: readonly string[];
  readonly updateMethod?: "PUT" | "PATCH";
  /** The request of an update, where it is not the changed keys in the envelope. */
  updateRequest?(changes: Body): unknown;
  /** Whether a write was refused only because another change is under way. It is then repeated. */
  isBusy?(error: ApiError): boolean;
  /** Whether a list was refused because its parent is gone, can have no such children, or cannot show them for now. */
  parentRefusal?(error: ApiError): "gone" | "has none" | "not now" | undefined;
  /** For services that give no dependable link to the next page. */
  readonly pagedByOffset?: boolean;
  /** Without a `limit`, the list stops at the service's largest page and does not say so. */
  readonly needsLimit?: boolean;
  /** The reply to a create or update equals the next read, and the object is gone once a delete is answered. */
  readonly synchronous?: boolean;
  readonly recovery?: Recovery;
  readonly bulk?: Bulk;
  /** The keys of a row that may name its project, best first. By default `project_id` and `tenant_id`. */
  readonly ownerKeys?: readonly string[];
  /** Other projects may use an object in whose row one of these keys is true. */
  readonly sharedKeys?: readonly string[];
  readonly status?: StatusRules;
  /** The service's explanation of an error status. */
  fault?(row: R): string | undefined;
}

/** A REST collection, as data. */
export interface Collection<R extends Row = Row, Name extends string = string> extends CollectionFacts<R, Name> {
  readonly path: readonly string[];
  /** The object that the path runs through, if there is one. */
  readonly parentId?: string;
}

/** The collections that each object of another collection has, such as a pool's members. `under` picks one. */
export interface ChildCollection<R extends Row = Row, Name extends string = string> extends CollectionFacts<R, Name> {
  readonly parent: Collection;
  /** The argument that holds the parent's id. */
  readonly parentField: string;
  /** The path after the parent's id. */
  readonly subpath: readonly string[];
}

/** Makes a collection a child of `parent`. Its path then follows the parent's id. */
export function childOf<R extends Row, Name extends string>(
  parent: Collection,
  parentField: string,
  { path, ...facts }: Collection<R, Name>,
): ChildCollection<R, Name> {
  return { ...facts, parent, parentField, subpath: path };
}

export function under<R extends Row, Name extends string>(
  { parent, parentField: _, subpath, ...facts }: ChildCollection<R, Name>,
  parentId: string,
): Collection<R, Name> {
  return { ...facts, parentId, path: [...parent.path, parentId, ...subpath] };
}

/** The project that a row belongs to, if it tells. */
export function ownerOf({ ownerKeys = ["project_id", "tenant_id"] }: CollectionFacts, row: Body): string | undefined {
  return ownerKeys.map((key) => row[key]).find((value) => typeof value === "string");
}

/** A lenient shape for lists, so that one malformed row of another object does not fail the whole list. */
export const anyRow = v.looseObject({ id: v.pipe(v.union([v.string(), v.number()]), v.transform(String)) });

/** Like `v.record`, which drops the keys `prototype`, `constructor` and `__proto__`. Users may choose those. */
export function mapOf<T>(member: v.GenericSchema<T>): v.GenericSchema<unknown, Record<string, T>> {
  const isMap = (input: unknown): boolean => typeof input === "object" && input !== null && !Array.isArray(input);
  return v.pipe(
    v.custom<object>(isMap),
    v.transform((input) => new Map(Object.entries(input))),
    v.map(v.string(), member),
    v.transform((pairs) => Object.fromEntries(pairs)),
  );
}

export const anyObject = mapOf(v.unknown());

/** Checks a reply. The error names the key that is wrong, never its value, which may be secret. */
export function parseReply<T>(shape: v.GenericSchema<unknown, T>, reply: unknown, what: string): T {
  const result = v.safeParse(shape, reply, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const place = v.getDotPath(issue) ?? "the body";
  const problem = issue.input === undefined ? "is missing" : `is not of the expected type (${issue.expected})`;
  throw new UnusableReplyError(`The cloud's reply about ${what} cannot be used: ${place} ${problem}.`);
}

/** Equal for collections whose reads give the same rows. */
export function collectionKey(
  region: string | undefined,
  { service, microversion, path, actsFor }: Collection,
): string {
  return JSON.stringify([region, service, microversion, path, actsFor]);
}

export function wrap(collection: Collection, body: Body): Body {
  return collection.envelope ? { [collection.envelope]: body } : body;
}

export function unwrap(collection: Collection, reply: unknown): Body {
  const what = `the ${collection.name}`;
  const body = parseReply(anyObject, reply, what);
  return collection.envelope ? parseReply(anyObject, body[collection.envelope], what) : body;
}

export function shownIn(collection: Collection, { body, requestId }: ApiReply): Shown {
  return { object: unwrap(collection, body), requestId };
}

export function idOf(collection: Collection, object: Body): string {
  const id = v.object({ id: v.pipe(v.union([v.string(), v.number()]), v.transform(String), v.nonEmpty()) });
  const shown = object[collection.idKey ?? "id"];
  const bare = collection.idInUrl && typeof shown === "string" ? idInUrl(shown) : shown;
  return parseReply(id, { id: bare }, `the ${collection.name}`).id;
}

/** The id that a reference such as `https://host/v1/secrets/<id>` ends in. Its host is never contacted. */
export function idInUrl(url: string): string {
  return url.trim().split("/").findLast(Boolean) ?? "";
}

export function toRow<R extends Row>(collection: Collection<R>, object: Body): R {
  const identified = collection.idKey ? { ...object, id: idOf(collection, object) } : object;
  // A shape drops the same keys as `v.record`, and an image's properties are keys of its row.
  const dropped = Object.entries(object).filter(([key]) => ["prototype", "constructor", "__proto__"].includes(key));
  return { ...Object.fromEntries(dropped), ...parseReply(collection.shape, identified, `the ${collection.name}`) };
}

/** The highest of some microversions; 2.10 is above 2.9. */
export function highestMicroversion(versions: readonly (string | undefined)[]): string | undefined {
  const stated = versions.filter((version) => version !== undefined);
  return stated.sort((a, b) => a.localeCompare(b, "en", { numeric: true })).at(-1);
}

/** The lowest microversion that knows every key of the body. */
export function microversionFor(collection: Collection, body: Body): string | undefined {
  const needs = Object.entries(collection.microversionByKey ?? {});
  const needed = needs.map(([key, version]) => (body[key] === undefined ? undefined : version));
  return highestMicroversion([collection.microversion, ...needed]);
}
