import type { Cloud } from "../cloud/cloud.ts";
import type { Query } from "../cloud/connection.ts";
import { NoMatchError } from "../cloud/errors.ts";
import type { Collection, Row } from "../cloud/rest/collection.ts";
import { didYouMean } from "../did-you-mean.ts";
import { elementsOf, sameMeaning } from "../schema/meaning.ts";
import type { Fields, Spec } from "../schema/spec.ts";
import { isBlank, NOT_READ } from "../schema/values.ts";
import { plainValues } from "./plain.ts";

const MOST_LISTED = 10;

type Filter = Readonly<Record<string, unknown>>;

export function describeFilter(filter: Filter): string {
  const stated = Object.entries(filter).filter(([, value]) => !isBlank(value));
  return stated.map(([name, value]) => `${name} = ${JSON.stringify(value)}`).join(", ") || "an empty filter";
}

/** The first few of some lines, for a message. */
export function abridge(lines: readonly string[]): string[] {
  const more = lines.length - MOST_LISTED;
  return more > 0 ? [...lines.slice(0, MOST_LISTED), `and ${more} more`] : [...lines];
}

export function describeRow(row: Row): string {
  const label = row.name || row.floating_ip_address;
  return label ? `${row.id} (${JSON.stringify(label)})` : row.id;
}

const bullets = (rows: readonly Row[]): string =>
  abridge(rows.map(describeRow))
    .map((line) => `\n- ${line}`)
    .join("");

/** The one match. Otherwise an error that names the filter and the candidates, which `others` gives if none matched. */
export async function onlyMatch<R extends Row>(
  kind: string,
  matches: readonly R[],
  filter: Filter,
  others?: () => Promise<readonly Row[]>,
): Promise<R> {
  const [first] = matches;
  if (first && matches.length === 1) return first;
  const wanted = describeFilter(filter);
  if (first) throw new NoMatchError(`More than one ${kind} matches ${wanted}. Narrow it to one of:${bullets(matches)}`);
  const candidates = (await others?.().catch(() => [])) ?? [];
  const names = candidates.map((row) => String(row.name ?? row.id));
  const hint = typeof filter.name === "string" ? didYouMean(filter.name, names) : "";
  const offer = candidates.length > 0 ? ` The cloud has:${bullets(candidates)}` : "";
  throw new NoMatchError(`No ${kind} matches ${wanted}.${hint}${offer}`);
}

/** A few objects of a collection, to show beside a look-up that found none. */
export function sample(cloud: Cloud, collection: Collection): () => Promise<Row[]> {
  return () => cloud.list(collection, {}, MOST_LISTED);
}

/** A set matches if the object has all its members. */
function fits(spec: Spec, wanted: unknown, actual: unknown): boolean {
  if (!Array.isArray(wanted)) return sameMeaning(spec, wanted, actual === NOT_READ ? null : actual);
  return wanted.every((member) => elementsOf(actual).includes(member));
}

function statedFilters(fields: Fields, want: Filter): [string, Fields[string]][] {
  return Object.entries(fields).filter(
    ([name, { spec }]) => !spec.providerOnly && name !== "region" && !isBlank(want[name]),
  );
}

/**
 * The rows that match every stated plain field. Filters go to the service and are checked again here, since services
 * ignore some and match others loosely. `query` adds to what is sent, or with `undefined` withholds a key.
 */
export async function search<R extends Row>(
  cloud: Cloud,
  collection: Collection<R>,
  fields: Fields,
  want: Filter,
  query: Query = {},
): Promise<R[]> {
  const stated = statedFilters(fields, want);
  const asked = stated.map(([name, { spec }]) => [spec.apiKey ?? name, String(want[name])] as const);
  const sent: Query = {
    ...Object.fromEntries(asked.filter(([key]) => !collection.refusedFilters?.includes(key))),
    ...query,
  };
  return matching(await cloud.list(collection, sent), fields, want, sent);
}

/** Our side of `search`. A key that a row hides passes only if the service was `sent` that filter. */
export function matching<R extends Row>(rows: readonly R[], fields: Fields, want: Filter, sent: Query = {}): R[] {
  const stated = statedFilters(fields, want);
  const filters = Object.fromEntries(stated);
  return rows.filter((row) => {
    const actual = plainValues(filters, row);
    return stated.every(([name, { spec }]) => {
      const checkedOnlyByService = actual[name] === NOT_READ && sent[spec.apiKey ?? name] !== undefined;
      return checkedOnlyByService || fits(spec, want[name], actual[name]);
    });
  });
}

/** The one object whose API keys have these values. `query` is for a service that wants them spelt another way. */
export async function findOne<R extends Row>(
  cloud: Cloud,
  collection: Collection<R>,
  filter: Readonly<Record<string, string>>,
  query: Query = filter,
): Promise<R> {
  const fits = (row: R): boolean => Object.entries(filter).every(([key, value]) => row[key] === value);
  const matches = await cloud.named(collection, describeFilter(filter), query, fits);
  return onlyMatch(collection.name, matches, filter, sample(cloud, collection));
}
