// Compares two outcomes of one operation, up to what the cloud picks afresh each time.
import type { Snapshot } from "../../src/sandbox/index.ts";
import type { Finding } from "./tally.ts";

/** A share's export path spells its id with underscores, and Keystone with no separator. */
export const UUID = /[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}|\b[0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}\b/g;
const ADDRESS = /\b\d+(?:\.\d+){3}\b|\b[0-9a-f]{1,4}(?::[0-9a-f]{0,4}){3,7}/g;
const PICKED = new RegExp(`${UUID.source}|${ADDRESS.source}`, "g");
const TIME = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.]*|\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT|(?<="x-delete-at":")\d+/g;
/** Counters that a harmless repeat moves, and what a generated key is made of. */
const VOLATILE = new Set(["revision_number", "serial", "fingerprint"]);
/** The first two are the key of a zone's transfer and the 256 bits that Barbican draws for an order. */
const GENERATED =
  /(?<="key":")[0-9A-F]{8}(?=")|(?<="data":")[\w+/]{43}=(?=")|-----BEGIN [^"]*|ssh-rsa [^"]*|stackwright-[0-9a-f]{32}/g;

type Rows = Snapshot["rows"];

const textOf = (value: unknown): string =>
  JSON.stringify(value ?? null, (key, each) => {
    if (VOLATILE.has(key) || (key === "version" && typeof each === "number")) return undefined;
    if (each instanceof Map || each instanceof Set) return [...each];
    return typeof each === "bigint" ? String(each) : each;
  });

const byText = (a: unknown, b: unknown): number => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1);

/** Sorts keys, and the lists whose order may come from a new id. */
function inOrder(_key: string, value: unknown): unknown {
  if (Array.isArray(value)) return JSON.stringify(value).includes("NEW") ? value.toSorted(byText) : value;
  return value && typeof value === "object" ? Object.fromEntries(Object.entries(value).sort(byText)) : value;
}

/** The items of `these` that have no partner in `those`. */
export function surplus(these: string[], those: string[]): string[] {
  const partners = [...those];
  return these.filter((each) => {
    const index = partners.indexOf(each);
    return index < 0 || !partners.splice(index, 1);
  });
}

export class Likeness {
  readonly #before: Rows;
  readonly #known: Set<string>;

  /** Ids, addresses and keys in `before` or `asked` must match exactly. Any other stands for "a new one". */
  constructor(before: Rows, asked: unknown) {
    const text = textOf([before, asked]);
    this.#before = before;
    this.#known = new Set([...(text.match(PICKED) ?? []), ...(text.match(GENERATED) ?? [])]);
  }

  #blur(value: unknown): string {
    const mask = (found: string): string => (this.#known.has(found) ? found : "NEW");
    const text = textOf(value).replace(TIME, "TIME").replace(GENERATED, mask).replace(PICKED, mask);
    return JSON.stringify(JSON.parse(text, inOrder));
  }

  /** The fields that differ, with both values. */
  differences(expected: object = {}, actual: object = {}): string[] {
    return Object.keys({ ...expected, ...actual }).flatMap((key) => {
      if (expected[key] === actual[key]) return [];
      const [wanted, found] = [expected, actual].map((each) => this.#blur({ [key]: each[key] }));
      return wanted === found ? [] : `${found} instead of ${wanted}`;
    });
  }

  /** How the `actual` cloud departs from the `expected` one. */
  compare(expected: Rows, actual: Rows): Finding[] {
    return Object.keys(expected).flatMap((table) => {
      const old = new Set(this.#before[table].map(({ id }) => id));
      const [wanted, found] = [expected, actual].map((rows) => rows[table]);
      const findings: Finding[] = [];
      for (const id of old) {
        const [one, other] = [wanted, found].map((rows) => rows.find((row) => row.id === id));
        if (one === other) continue;
        const detail = other ? this.differences(one, other).join("; ") : "gone";
        if (!one) findings.push({ flaw: "orphans", detail: `${table} ${id} was not deleted` });
        else if (detail) findings.push({ flaw: "lost updates", detail: `${table} ${id}: ${detail}` });
      }
      const [due, made] = [wanted, found].map((rows) => rows.filter(({ id }) => !old.has(id)));
      return [...findings, ...this.#compareNew(table, due, made)];
    });
  }

  #compareNew(table: string, due: object[], made: object[]): Finding[] {
    const [wanted, found] = [due, made].map((rows) => rows.map((row) => this.#blur(row)));
    const extra = surplus(found, wanted);
    const lacking = surplus(wanted, found).map((row): Finding => {
      const other = extra.shift();
      const detail = other ? this.differences(JSON.parse(row), JSON.parse(other)).join("; ") : `${row} is missing`;
      return { flaw: "lost updates", detail: `new in ${table}: ${detail}` };
    });
    const flawOf = (row: string): Finding["flaw"] => (wanted.includes(row) ? "duplicates" : "orphans");
    return [...lacking, ...extra.map((row) => ({ flaw: flawOf(row), detail: `${table} ${row}` }))];
  }
}
