// Finds out from the cloud what became of an earlier run's create, and adds that to its entry.
import { setTimeout as sleep } from "node:timers/promises";
import type { Account } from "../cloud/account.ts";
import { CloudError, unlessFailed } from "../cloud/errors.ts";
import { LANDING_MS } from "../cloud/recovery/create-recovery.ts";
import { removeOldToken } from "../cloud/recovery/creates.ts";
import { type Creation, findAgain } from "../cloud/recovery/proof.ts";
import { waitWhile } from "../cloud/rest/status.ts";
import { present, toValue } from "../lifecycle/present.ts";
import { observe } from "../lifecycle/read.ts";
import { Run, timeoutOf } from "../lifecycle/run.ts";
import { type Change, create } from "../lifecycle/write.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { isAbsent } from "../schema/identity.ts";
import { mapValues, type Values } from "../schema/values.ts";
import type { JournalFile } from "./files.ts";
import { type Entry, isOpen } from "./format.ts";

const SEARCH_MS = 5 * 60_000;
const LONGEST_LANDING_MS = 3 * 60_000;

export interface Accounts {
  readonly writing: Account;
  /** The same login, which refuses writes. */
  readonly reading: Account;
}

export interface Subject {
  readonly definition: ResourceDefinition;
  readonly file: JournalFile;
  readonly entry: Entry;
}

const inRegion = (id: string, region: string | undefined): string => (region ? `${id}@${region}` : id);

/** The text that imports the object which has this id in its collection. */
export function importIdOf(
  { identity, fields }: ResourceDefinition,
  id: string,
  values: Values,
  region?: string,
): string {
  return inRegion((!isAbsent(identity) && identity.of?.(id, present(fields, values))) || id, region);
}

/** The id that a state would have for the object, if that exists. A type without an import cannot be read. */
async function stateIdOf(
  account: Account,
  { definition, entry }: Subject,
  importId: string,
): Promise<string | undefined> {
  const { identity, type } = definition;
  if (isAbsent(identity)) return entry.id ?? importId;
  const text = importId.slice(0, importId.length - inRegion("", entry.region).length);
  const parsed = identity.parse ? identity.parse(text) : { id: text };
  if (!parsed) throw new CloudError(`The journal's id for a ${type} does not have the form ${identity.format}.`);
  const state = { ...mapValues(parsed.known ?? {}, toValue), id: parsed.id, region: entry.region ?? null };
  const { op } = new Run(account, type, { state, privateState: {} }, SEARCH_MS);
  const seen = await observe(definition, op, state, true);
  return seen && (entry.id ?? (typeof seen.id === "string" ? seen.id : parsed.id));
}

/** Closes an entry whose object was known and is gone. */
export async function confirm(account: Account, subject: Subject): Promise<void> {
  const { file, entry } = subject;
  if (entry.importId === undefined) return;
  const id = await stateIdOf(account, subject, entry.importId);
  if (id === undefined) file.close(entry);
  else if (id !== entry.id) file.update(entry, { id });
}

/** Runs the create up to its request, which is not sent. So the journal needs no part of the request. */
async function creationOf(account: Account, definition: ResourceDefinition, change: Change): Promise<Creation> {
  let found: Creation | undefined;
  const { diagnostics } = await create(definition, account, change, (op) => {
    const sending = (creation: Creation): never => {
      found = creation;
      throw new CloudError("The request was not sent.");
    };
    op.cloud.creates.observer = { sending, made: () => {} };
    return definition.create(op).then(() => Promise.reject(new CloudError("It makes no object.")));
  });
  if (!found) throw new CloudError(diagnostics.map(({ detail }) => detail).join("\n"));
  return found;
}

/** The ids in its collection of the objects that the request may have made. */
async function candidates(account: Account, subject: Subject, change: Change): Promise<string[]> {
  const { definition, entry } = subject;
  const { evidence, expected } = entry;
  if (!evidence) return [];
  if (evidence.id && expected) return (await stateIdOf(account, subject, expected)) ? [evidence.id] : [];
  const creation = await creationOf(account, definition, change);
  return (await findAgain(account.begin(entry.region, SEARCH_MS), creation, evidence)).map(({ id }) => id);
}

/** A slow cloud gets twice as long as the slowest request that it answered in that run. */
function landingMs({ entries }: JournalFile): number {
  const slowest = [...entries.values()].reduce((most, { at, answered = at }) => Math.max(most, answered - at), 0);
  return Math.min(Math.max(LANDING_MS, 2 * slowest), LONGEST_LANDING_MS);
}

/** Looks for the object of a request that was never answered. `change` has the entry's arguments. */
export async function search(account: Account, subject: Subject, change: Change): Promise<void> {
  const { definition, file, entry } = subject;
  const ofType = [...file.entries.values()].filter(({ type }) => type === entry.type);
  const isFree = (id: string): boolean => id === entry.evidence?.id || !ofType.some(({ objectId }) => objectId === id);
  const untilLanded = Math.min(entry.at - Date.now(), 0) + landingMs(file);
  // Nothing is awaited between the filter and the update, so identical requests each take an object of their own.
  let ids = (await candidates(account, subject, change)).filter(isFree);
  if (ids.length === 0 && untilLanded > 0) {
    await sleep(untilLanded);
    ids = (await candidates(account, subject, change)).filter(isFree);
  }
  const importId = (id: string): string => importIdOf(definition, id, change.planned, entry.region);
  const isWaiting = (other: Entry): boolean =>
    isOpen(other) && other.objectId === undefined && String(other.arguments) === String(entry.arguments);
  // With more objects than requests, somebody else has made one.
  const isCertain = entry.evidence?.certain && ids.length <= ofType.filter(isWaiting).length;
  const [objectId] = ids;
  if (objectId === undefined) return file.update(entry, { absent: true, alike: [] });
  if (!isCertain) return file.update(entry, { absent: false, alike: ids.map(importId) });
  file.update(entry, { absent: false, alike: [], objectId, importId: importId(objectId) });
  await confirm(account, subject);
}

/** Waits for an object that is still being built, since an import would read only a part of it. Then removes its token. */
export async function makeReady({ reading, writing }: Accounts, subject: Subject, change: Change): Promise<void> {
  const { definition, file, entry } = subject;
  const { objectId, evidence } = entry;
  // A create that refuses an object which exists, such as a route's, has neither a status nor a token.
  const creation = await unlessFailed(creationOf(reading, definition, change));
  if (creation && objectId !== undefined) {
    const { collection } = creation;
    const cloud = writing.begin(entry.region, timeoutOf(definition.timeouts, change.planned, "create"));
    const pending = collection.status?.pending;
    // An object that only its own `rows` show cannot be read at the collection's path.
    if (pending && !creation.rows) await waitWhile(cloud, collection, objectId, (status) => pending.test(status));
    if (evidence?.token) await unlessFailed(removeOldToken(cloud, creation, objectId, evidence.token));
  }
  file.update(entry, { ready: true });
}
