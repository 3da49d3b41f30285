// Picks, before a create is sent, what will prove that an object is its own. The first that applies counts:
// 1. a secret or an id that we chose;
// 2. a parent that this run made, with a key that no different request of this run has;
// 3. a token in the request;
// 4. nothing, and then a row with the request's key is only a look-alike.

import { createHash } from "node:crypto";
import { unlessFailed } from "../errors.ts";
import type { RestClient } from "../rest/client.ts";
import { withShortTimeout } from "../rest/client.ts";
import { anyRow, type Body, type Collection, microversionFor, ownerOf, type Row } from "../rest/collection.ts";
import type { TokenField } from "../rest/recovery-rules.ts";
import { hasKeyOf, keyOf } from "../rest/request-key.ts";
import { type CreateLog, IdenticalCreates } from "./create-log.ts";
import { carries, newId, newToken } from "./token.ts";

const PROOF_LIST_MS = 2 * 60_000;

/** A create, described so that its object can be found without the reply. */
export interface Creation {
  readonly collection: Collection;
  readonly body: Body;
  /** Sends the body once, and gives the reply's object. The body may have gained a token or an id. */
  send(body: Body): Promise<Body>;
  /** At least the rows that the create may have made, where a list of the collection does not show them. */
  rows?(cloud: RestClient): Promise<readonly Row[]>;
  /** Whether the row holds a secret that we chose for it. */
  proves?(cloud: RestClient, row: Row): boolean | Promise<boolean>;
  /** With `proves`: a text that goes with that secret, is no secret itself, and shows in the row. */
  readonly publicPart?: string;
  /** Whatever has the request's key under its parent is ours, for a reason that only the caller knows. */
  readonly ownsParent?: boolean;
  /** The caller has just seen that there is no such object. */
  readonly isAbsent?: boolean;
  /** Deletes a second object that the create made, where a plain delete is not enough. */
  discard?(id: string): Promise<void>;
}

/** What another process needs, besides the same creation, to find the object. It holds no secret. */
export interface Evidence {
  readonly token?: string | undefined;
  /** The id that the request names. */
  readonly id?: string | undefined;
  /** The hash of the creation's `publicPart`. */
  readonly digest?: string | undefined;
  /** The rows that had the request's key before it was sent. */
  readonly older?: readonly string[] | undefined;
  /** False if what it finds is only a look-alike. */
  readonly certain: boolean;
}

export interface Proof {
  /** What to send. */
  readonly body: Body;
  readonly token?: string;
  readonly identicalCreates: IdenticalCreates;
  /** The rows that are, or without proof may be, the create's own. */
  find(cloud: RestClient): Promise<Row[]>;
  /** Whether another create of this run has taken the row. */
  isTaken(row: Row): boolean;
  /** False if `find` gives only similar objects, with no proof that they are ours. */
  readonly isCertain: boolean;
  readonly older?: readonly string[];
}

export interface ProofContext {
  readonly cloud: RestClient;
  readonly log: CreateLog;
  /** Every create that can carry a token does, and it begins with this. */
  readonly tokenPrefix: string | undefined;
  warn(message: string): void;
}

export const requestOf = ({ collection, body }: Creation): string =>
  JSON.stringify([collection.path, collection.actsFor, body]);

async function projectOf(cloud: RestClient, { collection, body }: Creation): Promise<string | undefined> {
  if (collection.recovery?.inheritsProject) return undefined;
  const stated = [body.project_id, body.tenant_id].find((each): each is string => typeof each === "string" && !!each);
  return stated ?? collection.actsFor ?? (await cloud.connection.identity(cloud.deadline.signal)).projectId;
}

/** The rows among which the object of `body` is, if it was made. */
async function rowsFor(cloud: RestClient, creation: Creation, body: Body): Promise<Row[]> {
  if (creation.rows) return [...(await creation.rows(cloud))];
  const { collection } = creation;
  const { recovery = {} } = collection;
  const { narrowBy: filters = [], filterText = String } = recovery;
  const query = {
    ...collection.listQuery,
    ...Object.fromEntries(filters.flatMap((key) => (body[key] ? [[key, filterText(String(body[key]))]] : []))),
    ...(recovery.narrowByProject && { project_id: await projectOf(cloud, creation) }),
  };
  const microversion = microversionFor(
    collection,
    recovery.token ? { [recovery.token.key]: body[recovery.token.key] } : {},
  );
  const rows = await cloud.list({ ...collection, shape: anyRow, microversion }, query);
  return rows.filter((row) => !recovery.ignores?.(row));
}

function byChoice(creation: Creation): Proof | undefined {
  const { collection, body, proves } = creation;
  const common = { identicalCreates: new IdenticalCreates(""), isTaken: (): boolean => false, isCertain: true };
  if (proves) {
    const find = async (cloud: RestClient): Promise<Row[]> => {
      const alike = (await rowsFor(cloud, creation, body)).filter((row) => hasKeyOf(collection, body, row));
      const verdicts = await Promise.all(alike.map((row) => proves(cloud, row)));
      return alike.filter((_, index) => verdicts[index]);
    };
    return { ...common, body, find };
  }
  if (!collection.recovery?.choosesId || body.id) return undefined;
  const id = newId();
  const find = async (cloud: RestClient): Promise<Row[]> =>
    [await cloud.fetch({ ...collection, shape: anyRow }, id)].filter((row) => row !== undefined);
  return { ...common, body: { ...body, id }, find };
}

function byToken({ tokenPrefix }: ProofContext, creation: Creation, field: TokenField): Proof {
  // A token that is never removed needs no prefix, and a NIC's tag is too short for one.
  const token = newToken(field.restore || field.remove ? tokenPrefix : undefined);
  const body = { ...creation.body, ...field.add(creation.body, token) };
  return {
    body,
    token,
    identicalCreates: new IdenticalCreates(""),
    find: async (cloud) => (await rowsFor(cloud, creation, body)).filter((row) => carries(row, token)),
    isTaken: () => false,
    isCertain: true,
  };
}

async function rowsWithKey(cloud: RestClient, creation: Creation): Promise<Row[]> {
  const { collection, body } = creation;
  const project = await projectOf(cloud, creation);
  const isInProject = (row: Row): boolean => !project || (ownerOf(collection, row) ?? project) === project;
  return (await rowsFor(cloud, creation, body)).filter((row) => isInProject(row) && hasKeyOf(collection, body, row));
}

function byKey(
  { log }: ProofContext,
  creation: Creation,
  identicalCreates: IdenticalCreates,
  isCertain: boolean,
): Proof {
  const { collection, body } = creation;
  return {
    body,
    identicalCreates,
    find: (cloud) => rowsWithKey(cloud, creation),
    isTaken: (row) => !creation.isAbsent && log.holds(collection, row.id),
    isCertain,
  };
}

/** Sets aside the rows that have the key before the request is sent. If they cannot be listed, nothing is certain. */
async function withoutOlderRows(cloud: RestClient, proof: Proof): Promise<Proof> {
  const { at, signal } = cloud.deadline;
  // A list on which a proof depends is worth a longer wait, as long as it leaves time for the create.
  const limitMs = Math.min(PROOF_LIST_MS, (at - Date.now()) / 2);
  const older = await unlessFailed(
    proof.find(proof.isCertain ? cloud.withTimeout(limitMs, signal) : withShortTimeout(cloud)),
  );
  if (!older) return { ...proof, isCertain: false };
  const taken = new Set(older.map(({ id }) => id));
  return { ...proof, older: [...taken], isTaken: (row) => taken.has(row.id) };
}

/** Runs `create` with the best proof that there is. `field` is the place for a token, if the service takes one. */
export function withProof<T>(
  context: ProofContext,
  creation: Creation,
  field: TokenField | undefined,
  create: (proof: Proof) => Promise<T>,
): Promise<T> {
  const { cloud, log, tokenPrefix } = context;
  const { collection, body } = creation;
  const { parentId } = collection;
  const { parents = [], unique, listsFirst } = collection.recovery ?? {};
  const chosen = byChoice(creation);
  if (chosen) return create(chosen);

  const ownsParent = creation.ownsParent || log.namesOwnObject([parentId, parents.map((name) => body[name])]);
  const key = keyOf(collection, body);
  if (field && (!ownsParent || tokenPrefix)) return create(byToken(context, creation, field));
  if (field && !listsFirst) {
    const identicalCreates = log.identicalCreates(
      JSON.stringify([cloud.region, collection.path, key]),
      requestOf(creation),
    );
    return create(
      identicalCreates ? byKey(context, creation, identicalCreates, true) : byToken(context, creation, field),
    );
  }
  // With no token to tell them apart, creates of one key take turns.
  return cloud.lock(collection, `with the key ${key}`, async () => {
    const proof = byKey(context, creation, new IdenticalCreates(""), ownsParent);
    return create((listsFirst || !unique) && !creation.isAbsent ? await withoutOlderRows(cloud, proof) : proof);
  });
}

const digestOf = (value: unknown): string => createHash("sha256").update(String(value)).digest("hex");

export function evidenceOf({ proves, publicPart }: Creation, { token, body, older, isCertain }: Proof): Evidence {
  if (token) return { token, certain: true };
  // The secret ends with this process.
  if (proves) return { digest: publicPart && digestOf(publicPart), certain: publicPart !== undefined };
  return { id: typeof body.id === "string" ? body.id : undefined, older, certain: isCertain };
}

/** The rows that the evidence of an earlier process points to. */
export async function findAgain(cloud: RestClient, creation: Creation, evidence: Evidence): Promise<Row[]> {
  const { token, digest, older } = evidence;
  if (token) {
    const body = { ...creation.body, ...creation.collection.recovery?.token?.add(creation.body, token) };
    return (await rowsFor(cloud, creation, body)).filter((row) => carries(row, token));
  }
  const hasDigest = (row: Row): boolean => !digest || Object.values(row).some((value) => digestOf(value) === digest);
  return (await rowsWithKey(cloud, creation)).filter((row) => !older?.includes(row.id) && hasDigest(row));
}
