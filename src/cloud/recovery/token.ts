// A random text in a create request. An object that shows it was made by that request and no other.
import { randomBytes, randomUUID } from "node:crypto";
import type { Body } from "../rest/collection.ts";
import type { TokenField } from "../rest/recovery-rules.ts";

interface TextOptions {
  /** The most characters that the service takes. */
  readonly longest?: number;
  /** What an update sends for no text. */
  readonly unset?: "" | null;
  /** The key in an update, where it is another. */
  readonly updateKey?: string;
}

/** Every id that we choose begins with this, so a plan knows that prefix of an id that is still unknown. */
export const CHOSEN_ID_PREFIX = "e";

export const newId = (): string => CHOSEN_ID_PREFIX + randomUUID().slice(CHOSEN_ID_PREFIX.length);

export function newToken(prefix = "stackwright"): string {
  return `${prefix}-${randomBytes(16).toString("hex")}`;
}

/** A token at the end of a text, such as a description. */
export function tokenIn(key: string, { longest = 255, unset = "", updateKey = key }: TextOptions = {}): TokenField {
  return {
    key,
    add(sent, token) {
      const text = [...String(sent[key] ?? "")];
      // A text that is too long by itself stays whole, so that the service refuses it before anything is made.
      const kept = text.length > longest ? text : text.slice(0, longest - token.length - 1);
      return { [key]: text.length > 0 ? `${kept.join("")} ${token}` : token };
    },
    restore: (sent) => ({ [updateKey]: sent[key] ?? unset }),
  };
}

/** A token as one more member of a list, such as tags. */
export function tokenAmong(key: string): TokenField {
  const members = (sent: Body): unknown[] => (Array.isArray(sent[key]) ? sent[key] : []);
  return {
    key,
    add: (sent, token) => ({ [key]: [...members(sent), token] }),
    restore: (sent) => ({ [key]: members(sent) }),
  };
}

/** A token as one more key of a map, such as metadata. */
export function tokenKeyIn(key: string): TokenField {
  return { key, add: (sent, token) => ({ [key]: { ...(sent[key] as Body | undefined), [token]: "creating" } }) };
}

export const carries = (value: unknown, token: string): boolean => JSON.stringify(value ?? null).includes(token);
