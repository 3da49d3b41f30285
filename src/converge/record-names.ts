// The texts of a stack's records. Each is a tag, and older releases of Neutron allow only 60 characters.
import { createHash } from "node:crypto";
import type { Kind } from "../schema/kind.ts";
import type { KeyValues } from "../schema/listing.ts";
import { type DeclaredObject, labelOf } from "./declaration.ts";
import { keyTextsOf } from "./finder.ts";

const LONGEST = 60;

const digestOf = (value: unknown, length: number): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, length);

const slugOf = ({ kind }: Kind): string => kind.toLowerCase().replaceAll(" ", "-");

/** What the records of a kind's objects start with, for this user. */
export function objectPrefix(kind: Kind, values: KeyValues, userId: string): string {
  const { namedPerUser } = kind;
  return `${slugOf(kind)}:${namedPerUser ? `${digestOf(values[namedPerUser.user] || userId, 16)}:` : ""}`;
}

/**
 * The records that can stand for an object. A child goes by its keys, which hold its parents' ids, so that its record
 * can be written before it is created.
 */
export function objectRecords(kind: Kind, id: string, values: KeyValues, userId: string): string[] {
  const prefix = objectPrefix(kind, values, userId);
  const digested = (value: unknown): string => prefix + digestOf(value, Math.min(32, LONGEST - prefix.length));
  if (kind.parents) return keyTextsOf(kind.resource.definition, values).map(digested);
  if (kind.namedPerUser) return [digested([id, values[kind.namedPerUser.content]])];
  return [/^[a-z0-9-]+$/.test(id) && (prefix + id).length <= LONGEST ? prefix + id : digested(id)];
}

/** Says that objects of this kind may carry the stack's mark. */
export const usesRecord = (kind: Kind): string => `uses:${slugOf(kind)}`;

export const prunedPrefix = (kind: Kind): string => `pruned:${slugOf(kind)}:`;

/** Says that the stack has no object of this kind beyond these declarations. */
export const prunedRecord = (kind: Kind, declared: readonly DeclaredObject[]): string =>
  prunedPrefix(kind) + digestOf(declared.map(({ args }) => labelOf(kind, args)).sort(), 16);

export const ROLL_PREFIX = "roll:";

/** Says that a roll has begun with the server of this name, and has not yet found its successor healthy. */
export const rollRecord = (name: unknown): string => ROLL_PREFIX + digestOf(name, 32);
