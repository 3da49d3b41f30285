// A create carries a token that starts with the stack's mark. A run that is killed leaves it on the object, where it
// proves whose the object is until the next run writes the mark and takes the token out.
import type { Cloud } from "../cloud/cloud.ts";
import type { Listed } from "../schema/listing.ts";
import { MARK_PATTERN } from "./marks.ts";

const TOKEN = new RegExp(`(?:^| )${MARK_PATTERN}-[0-9a-f]{32}$`);

export interface Token {
  readonly stack: string;
  /** The key of the row that holds it. */
  readonly key: string;
  /** Removes it with a request of its own, for a key that is not an argument of the type. */
  remove(cloud: Cloud): Promise<unknown>;
}

export const withoutToken = <T>(value: T): T | string => (typeof value === "string" ? value.replace(TOKEN, "") : value);

export function tokenOn({ id, row, collection }: Listed): Token | undefined {
  const field = collection?.recovery?.token;
  if (!field || !row) return undefined;
  const held = row[field.key];
  const [stack] = [held].flat().flatMap((text) => TOKEN.exec(String(text))?.[1] ?? []);
  if (stack === undefined) return undefined;
  const rest = Array.isArray(held) ? held.filter(withoutToken) : withoutToken(held) || undefined;
  const body = field.restore?.({ [field.key]: rest }) ?? {};
  const remove = (cloud: Cloud): Promise<unknown> =>
    cloud.deadline.retry(
      ({ status }) => status === 409,
      () => cloud.update(collection, id, body),
    );
  return { stack, key: field.key, remove };
}
