// The mark that says which stack an object belongs to, and the places where objects keep it.
import type { Row } from "../cloud/rest/collection.ts";
import type { Kind, Mark, MarkField } from "../schema/kind.ts";
import { elementsOf, membersOf } from "../schema/meaning.ts";

/** What marks and reports call a stack that has no name. */
export const UNNAMED = "unnamed";

const KEY = "stackwright-stack";
/** The key of the metadata that holds the fingerprint of a server's hidden inputs. */
export const FINGERPRINT_KEY = "stackwright-inputs";
/** Some services ignore the case of tags, and some allow at most 60 characters, without "," or "/". */
export const MARK_PATTERN = `${KEY}:([a-z0-9][a-z0-9._-]{0,39})`;
const TAG = new RegExp(`^${MARK_PATTERN}$`);
const TOKEN_TAG = new RegExp(`^${MARK_PATTERN}-[0-9a-f]{32}$`);
const SUFFIX = new RegExp(`(?:^| )\\[${MARK_PATTERN}\\]$`);
const LONGEST_DESCRIPTION = 255;

export const markOf = (stack: string): string => `${KEY}:${stack}`;
export const markForms = (stack: string): Mark => ({ tag: markOf(stack), metadata: { [KEY]: stack } });
export const stackInMark = (mark: unknown): string | undefined => TAG.exec(String(mark))?.[1];

export const describeStack = (stack: string): string =>
  stack === UNNAMED ? "the unnamed stack" : `the stack ${JSON.stringify(stack)}`;

export function checkStackName(name: unknown, what: string): void {
  if (/-[0-9a-f]{32}$/.test(String(name)))
    throw new TypeError(`${what} must not end in "-" and 32 hexadecimal digits, as the token of a create does.`);
  if (typeof name === "string" && stackInMark(markOf(name)) === name) return;
  throw new TypeError(`${what} must be 1 to 40 of a-z, 0-9, ".", "_" and "-", and start with a letter or digit.`);
}

/** An argument that can hold a mark beside the user's own value. */
export interface MarkPlace {
  readonly field: string;
  /** The attribute that also shows what others have added. */
  readonly wholeField?: string;
  /** It can be set only when the object is created. */
  readonly immutable?: boolean;
  stacksIn(row: Row): string[];
  add(value: unknown, stack: string): unknown;
  remove(value: unknown): unknown;
  /** Why a declared value leaves no room for the mark. */
  problem(value: unknown, stack: string): string | undefined;
}

const RESERVED = `must not hold ${KEY}, which is the stack's own mark`;

const inTags: MarkPlace = {
  field: "tags",
  wholeField: "all_tags",
  stacksIn: ({ tags }) => elementsOf(tags).flatMap((tag) => stackInMark(tag) ?? []),
  add: (tags, stack) => [...elementsOf(tags), markOf(stack)],
  remove: (tags) => (Array.isArray(tags) ? tags.filter((tag) => !stackInMark(tag) && !TOKEN_TAG.test(tag)) : tags),
  problem: (tags) =>
    elementsOf(tags).some((tag) => typeof tag === "string" && stackInMark(tag.toLowerCase())) ? RESERVED : undefined,
};

/** Swift knows neither case nor underscores in a key. */
const isReserved = (key: string): boolean => [KEY, FINGERPRINT_KEY].includes(key.toLowerCase().replaceAll("_", "-"));

const inMetadata: MarkPlace = {
  field: "metadata",
  wholeField: "all_metadata",
  stacksIn: ({ metadata }) => [membersOf(metadata)[KEY]].filter((stack) => typeof stack === "string"),
  add: (metadata, stack) => ({ ...membersOf(metadata), [KEY]: stack }),
  remove(metadata) {
    const pairs = Object.entries(membersOf(metadata));
    const rest = pairs.filter(([key]) => !isReserved(key));
    return rest.length === pairs.length ? metadata : Object.fromEntries(rest);
  },
  problem(metadata) {
    const key = Object.keys(membersOf(metadata)).find(isReserved);
    return key && (key === KEY ? RESERVED : `must not hold ${key}, which the stack writes itself`);
  },
};

const withSuffix = (text: unknown, stack: string): string => `${text ? `${text} ` : ""}[${markOf(stack)}]`;

export const inDescription: MarkPlace = {
  field: "description",
  immutable: true,
  stacksIn: ({ description }) => SUFFIX.exec(String(description))?.slice(1) ?? [],
  add: withSuffix,
  remove: (text) => (typeof text === "string" ? text.replace(SUFFIX, "") : text),
  problem(text, stack) {
    if (typeof text !== "string") return undefined;
    if (SUFFIX.test(text)) return RESERVED;
    const excess = [...withSuffix(text, stack)].length - LONGEST_DESCRIPTION;
    return excess > 0 ? `must be ${excess} characters shorter, to leave room for the stack's mark` : undefined;
  },
};

const PLACES: Readonly<Record<MarkField, MarkPlace>> = {
  tags: inTags,
  metadata: inMetadata,
  description: inDescription,
};

export const markPlaceOf = ({ mark }: Kind): MarkPlace | undefined => mark && PLACES[mark];
