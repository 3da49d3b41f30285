// Compares the states of one project with what the project really holds.
import type { Instance } from "../rig/engine.ts";

export interface CloudObject {
  /** Equals the key of the resource that holds it, and ends in the object's id. */
  key: string;
  /** A service made it for itself, so no state has to hold it. */
  implicit: boolean;
  /** The name that it shares with its copies, and how many of them the configurations ask for. */
  copies?: { label: string; allowed: number };
  /** For the log. */
  title: string;
  fields: object;
}

/** The cloud's side of a comparison, and how to find a resource in it. */
export interface Inventory {
  objects: CloudObject[];
  /** Routes, groups, tags and attachments. */
  updates: string[];
  /** The resource's object, if this inventory covers it. */
  keysOf(instance: Instance): string[];
  updatesOf(instance: Instance): string[];
}

export interface Findings {
  inBothStates: string[];
  /** In a state, but not in the cloud. */
  wronglyDeleted: string[];
  /** In the cloud, but in no state and no error. */
  orphans: string[];
  /** Made more often than the configurations ask, or held twice by one state. */
  duplicates: string[];
  /** Updates that a state records, but the cloud lacks. */
  lostUpdates: string[];
  /** Objects and resources that still show the token of their create. */
  tokens: string[];
}

const CREATE_TOKEN = /stackwright-[0-9a-f]{32}/;

const hasToken = (fields: object): boolean => CREATE_TOKEN.test(JSON.stringify(fields));
const lastPart = (id: unknown): string => String(id).replace(/.*[/ ]/, "");

/** The entries that occur more often than allowed. Each extra copy gets a number, so that all are distinct. */
function surplus(entries: { label: string; allowed: number }[]): string[] {
  const seen = new Map<string, number>();
  return entries.flatMap(({ label, allowed }) => {
    const count = (seen.get(label) ?? 0) + 1;
    seen.set(label, count);
    return count > allowed ? `${label} (${count})` : [];
  });
}

const repeated = (keys: string[]): string[] => surplus(keys.map((label) => ({ label, allowed: 1 })));

/** `named` has the ids that the latest errors offer for import. */
export function compare(inventories: Inventory[], states: Instance[][], named: string[] = []): Findings {
  const keysOf = (instance: Instance): string[] => inventories.flatMap((each) => each.keysOf(instance));
  const updatesOf = (instance: Instance): string[] => inventories.flatMap((each) => each.updatesOf(instance));
  const objects = inventories.flatMap((each) => each.objects);
  const explicit = objects.filter(({ implicit }) => !implicit);
  const present = new Set([...objects.map(({ key }) => key), ...inventories.flatMap(({ updates }) => updates)]);
  const keysByState = states.map((state) => state.flatMap(keysOf));
  const held = new Set(keysByState.flat());
  const offered = new Set(named.map(lastPart));
  // A tainted resource's updates are not checked: the engine knows that its create did not finish.
  const finished = states.flat().filter(({ tainted }) => !tainted);
  return {
    inBothStates: repeated(keysByState.flatMap((keys) => [...new Set(keys)])),
    wronglyDeleted: finished.flatMap(keysOf).filter((key) => !present.has(key)),
    orphans: explicit.filter(({ key }) => !held.has(key) && !offered.has(lastPart(key))).map(({ title }) => title),
    duplicates: [...surplus(explicit.flatMap(({ copies }) => copies ?? [])), ...keysByState.flatMap(repeated)],
    lostUpdates: finished.flatMap(updatesOf).filter((update) => !present.has(update)),
    tokens: [
      ...objects.filter(({ fields }) => hasToken(fields)).map(({ title }) => title),
      ...finished.filter(({ attributes }) => hasToken(attributes)).map((each) => `${each.type} ${each.attributes.id}`),
    ],
  };
}
