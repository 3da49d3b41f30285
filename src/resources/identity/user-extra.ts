import { users } from "../../api/identity.ts";
import { without } from "../../kit/members.ts";
import { part } from "../../kit/part.ts";
import { asText } from "../../kit/plain.ts";
import { string } from "../../schema/field.ts";
import { isRecord } from "../../schema/values.ts";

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
  plan(draft) {
    // An import cannot tell our keys from others', so it never leads to removing one.
    const asked = draft.config.extra;
    if (!draft.unclaimed("extra") || !isRecord(asked)) return;
    if (Object.entries(asked).every(([key, value]) => draft.prior?.extra[key] === value)) draft.keep("extra");
  },
  createBody: ({ want }) => want.extra,
  updateBody({ want, prior, unclaimed }) {
    const dropped = unclaimed("extra") ? [] : without(Object.keys(prior.extra), Object.keys(want.extra));
    // Keystone cannot remove a key, only empty it.
    return { ...Object.fromEntries(dropped.map((key) => [key, null])), ...want.extra };
  },
  read(row, { known, unclaimed }) {
    const present = Object.entries(row).filter(([key, value]) => !BUILT_IN.has(key) && value !== null);
    const ours = present.filter(([key]) => unclaimed("extra") || Object.hasOwn(known.extra, key));
    return { extra: Object.fromEntries(ours.map(([key, value]) => [key, asText(value)])) };
  },
});
