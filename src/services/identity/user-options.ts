import type { Body } from "../../cloud/rest/collection.ts";
import { part } from "../../kit/part.ts";
import { plainBody, plainChanges } from "../../kit/plain.ts";
import { block, bool, type Field, string } from "../../schema/field.ts";
import { mapValues } from "../../schema/values.ts";
import { users } from "./api.ts";

const flag = (doc: string): Field<boolean> => bool(doc).whenEmpty({ stored: "null" });

const flags = {
  ignore_change_password_upon_first_use: flag("Lets them keep a password that an administrator set."),
  ignore_password_expiry: flag("Keeps their password from expiring."),
  ignore_lockout_failure_attempts: flag("Keeps failed logins from locking them out."),
  multi_factor_auth_enabled: flag("Whether the rules are enforced. For a user who never had this set, they are."),
};

const isFlag = (name: string): name is keyof typeof flags => name in flags;

const rulesBody = (blocks: readonly { rule: string[] }[]): Body => ({
  multi_factor_auth_rules: blocks.map(({ rule }) => rule),
});

/** Keystone merges the options that it is sent into those that the user has. */
export const options = part(users, {
  fields: {
    ...flags,
    multi_factor_auth_rule: block("A way to log in. Any one of them is enough.", {
      rule: string("The methods to use together, such as `password` and `totp`.").list().required().items({ min: 1 }),
    }).list(),
  },
  createBody({ want }) {
    const rules = want.multi_factor_auth_rule;
    return { options: { ...plainBody(flags, want), ...(rules.length > 0 && rulesBody(rules)) } };
  },
  updateBody: ({ want, changed }) => ({
    options: {
      ...plainChanges(flags, want, (name) => isFlag(name) && changed(name)),
      ...(changed("multi_factor_auth_rule") && rulesBody(want.multi_factor_auth_rule)),
    },
  }),
  read: ({ options }) => ({
    ...(mapValues(flags, (_, name) => options[name] === true) as Record<keyof typeof flags, boolean>),
    multi_factor_auth_rule: options.multi_factor_auth_rules?.map((rule) => ({ rule })),
  }),
});
