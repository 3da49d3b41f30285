import { droppedKeys, ownPairs } from "../../kit/metadata.ts";
import { part } from "../../kit/part.ts";
import { string } from "../../schema/field.ts";
import { users } from "./api.ts";

/** Further attributes sit among these in a user's row. */
const BUILT_IN = new Set([
  "default_project_id",
  "description",
  "domain_id",
  "enabled",
  "extra",
  "federated",
  "id",
  "links",
  "name",
  "options",
  "password",
  "password_expires_at",
]);

function checkKeys(pairs: Record<string, string>): string | undefined {
  const taken = Object.keys(pairs).find((key) => BUILT_IN.has(key));
  return taken && `cannot hold ${JSON.stringify(taken)}, which is one of Keystone's own attributes`;
}

export const extra = part(users, {
  fields: {
    extra: string("Further attributes, such as `email`. Those that others set are left alone.").map().check(checkKeys),
  },
  createBody: ({ want }) => want.extra,
  updateBody({ want, prior }) {
    const dropped = droppedKeys(prior.extra, want.extra);
    // Keystone cannot remove a key, only empty it.
    return { ...Object.fromEntries(dropped.map((key) => [key, null])), ...want.extra };
  },
  read(row, { known, importing }) {
    const present = Object.entries(row).filter(([key, value]) => !BUILT_IN.has(key) && value !== null);
    return { extra: ownPairs(Object.fromEntries(present), known.extra, importing) };
  },
});
