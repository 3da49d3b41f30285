import { lookup } from "../../kit/lookup.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { isTime, NO_TIME, utcTime } from "../../kit/timestamps.ts";
import { writeOnlySecret } from "../../kit/write-only.ts";
import { bool, ref, string } from "../../schema/field.ts";
import { NOT_READ } from "../../schema/values.ts";
import { projects, users } from "./api.ts";
import { description, nameFilter, trimmedName } from "./fields.ts";
import { extra } from "./user-extra.ts";
import { options } from "./user-options.ts";

const password = part(users, {
  fields: {
    password: string(
      "Their password, which the state holds unencrypted. Removing the argument leaves it in force. The first apply after an import sets it.",
    )
      .sensitive()
      .whenEmpty({ stored: "null" }),
    ...writeOnlySecret("password", "Their password, kept out of plans and state."),
  },
  createBody: ({ want }) => ({ password: want.password ?? want.password_wo }),
  updateBody: ({ want }) => ({ password: want.password ?? want.password_wo }),
  // After an import the password counts as unset. If the first configured value were only recorded, it would never be
  // sent.
  read: (_, { known }) => ({ password: known.password, password_wo: NOT_READ, password_wo_version: NOT_READ }),
});

export const user = restResource("openstack_identity_user_v3", users, {
  doc: "A user.",
  fields: {
    name: trimmedName("Their name, which is unique in their domain."),
    description,
    domain_id: string("The domain that they are in. Keystone refuses to change it.").auto(),
    default_project_id: ref(projects, "The scope of a login that names none. It grants no role.").auto(),
    enabled: bool("Whether they can log in.").default(true),
  },
})
  .with(password)
  .with(options)
  .with(extra)
  .findBy([["domain_id", "name"], ["name"]]);

function checkComparison(text: string): string | undefined {
  const [, time = ""] = /^(?:[lg]te?|n?eq):(.*)$/.exec(text) ?? [];
  return isTime(time) ? undefined : "must be lt, lte, gt, gte, eq or neq and a time, such as lt:2030-01-31T12:00:00Z";
}

export const userLookup = lookup(user, {
  doc: "Finds one user.",
  filters: ["domain_id", "enabled"],
  outputs: ["domain_id", "enabled", "default_project_id", "description"],
  fields: {
    name: nameFilter,
    idp_id: string("The identity provider of a federated user."),
    protocol_id: string("The protocol of a federated user."),
    unique_id: string("A federated user's id at their identity provider."),
    password_expires_at: string(
      `A comparison, such as \`lt:2030-01-31T12:00:00Z\`. It then gives the time itself, or \`${NO_TIME}\` for never.`,
    )
      .providerOnly()
      .widened()
      .check(checkComparison),
  },
  query: ({ password_expires_at }) => ({ password_expires_at }),
  read: (row) => ({ password_expires_at: utcTime(row.password_expires_at) }),
});
