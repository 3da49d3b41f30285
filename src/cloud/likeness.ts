// Whether a row could be what a create request made.
import { BlockList, isIP } from "node:net";
import type { Body, Collection } from "./collection.ts";

/** In place of a value that was sent, and that a row may show in several ways. */
export const ANYTHING = Symbol("anything");

const isObject = (value: unknown): value is Body => typeof value === "object" && value !== null;
const isEmpty = (value: unknown): boolean => (isObject(value) ? Object.keys(value).length === 0 : !value);
const plain = (value: unknown): string => String(value).trim().toLowerCase();

/** Services respell addresses, clear a prefix's host bits, and add the length of a single address. */
function samePrefix(one: string, other: string): boolean {
  const version = isIP(one.replace(/\/\d+$/, ""));
  const whole = version === 4 ? 32 : 128;
  const [[address = "", length = whole], [otherAddress = "", otherLength = whole]] = [one.split("/"), other.split("/")];
  if (!version || isIP(otherAddress) !== version || +length !== +otherLength || +length > whole) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const range = new BlockList();
  range.addSubnet(address, +length, family);
  return range.check(otherAddress, family);
}

/** Whether `shown` holds all of `sent`, in any order and spelling. What is not shown says nothing. */
function bearsOut(sent: unknown, shown: unknown): boolean {
  if (sent === undefined || sent === ANYTHING || shown === undefined) return true;
  if (isEmpty(sent) && isEmpty(shown)) return true;
  if (Array.isArray(sent)) {
    return Array.isArray(shown) && sent.length > 0 && sent.every((one) => shown.some((other) => bearsOut(one, other)));
  }
  if (isObject(sent)) return isObject(shown) && Object.keys(sent).every((key) => bearsOut(sent[key], shown[key]));
  return plain(sent) === plain(shown) || samePrefix(plain(sent), plain(shown));
}

/** Octavia takes `pool_id` and shows `pools: [{ id }]`. */
function shownAs(row: Body, key: string): unknown {
  const parents = key.endsWith("_id") && !(key in row) ? row[key.replace(/_id$/, "s")] : undefined;
  return Array.isArray(parents) && isObject(parents[0]) ? parents[0].id : row[key];
}

function leaves(value: unknown): number {
  if (!isObject(value)) return value === undefined ? 0 : 1;
  return Object.values(value).reduce<number>((sum, each) => sum + leaves(each), 0) || 1;
}

/** What one request's object must look like. */
export class Likeness {
  readonly #expected: Body;
  readonly #blank: readonly string[];

  /** `project` is the one that the object must belong to, if it shows one. */
  constructor({ recovery = {} }: Collection, sent: Body, project: string | undefined) {
    const { rewritten = [], blank = [], shows } = recovery;
    const stated = Object.entries({ ...sent, ...shows?.(sent) }).filter(([, value]) => value !== undefined);
    const comparable = Object.fromEntries(stated.filter(([key]) => !rewritten.includes(key)));
    this.#expected = { project_id: project, tenant_id: project, ...comparable };
    this.#blank = ["name", "description", ...blank].filter((key) => !stated.some(([name]) => name === key));
  }

  fits(row: Body): boolean {
    return this.#agrees(row, Object.keys(this.#expected)) && this.#blank.every((key) => isEmpty(row[key]));
  }

  /** It has the same name and parents, so a service may have rewritten the rest in a way that is not foreseen. */
  resembles(row: Body): boolean {
    const keys = Object.keys(this.#expected).filter((key) => key === "name" || key.endsWith("_id"));
    return Boolean(this.#expected.name) && this.#agrees(row, keys);
  }

  /** How many of the request's values the row confirms. */
  evidence(row: Body): number {
    return leaves(
      Object.entries(this.#expected).map(([key, value]) => (shownAs(row, key) === undefined ? undefined : value)),
    );
  }

  #agrees(row: Body, keys: readonly string[]): boolean {
    return keys.every((key) => bearsOut(this.#expected[key], shownAs(row, key)));
  }
}

/** Epoch milliseconds. A timestamp without a zone is in UTC. */
export function createdAt(row: Body): number | undefined {
  const text = row.created_at ?? row.created;
  if (typeof text !== "string") return undefined;
  return Date.parse(/(Z|[+-]\d\d:?\d\d)$/.test(text) ? text : `${text}Z`) || undefined;
}

/** Every text in a request or a reply; with `key`, only those under that key. */
export function textsIn(value: unknown, key?: string): string[] {
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([name, each]) =>
    typeof each === "string" && (key ?? name) === name ? [each] : textsIn(each, key),
  );
}
