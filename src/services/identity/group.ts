import { grant } from "../../kit/grant.ts";
import { lookup } from "../../kit/lookup.ts";
import { linkedIds } from "../../kit/rest-listing.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { ref, string } from "../../schema/field.ts";
import { groupMembers, groups, users } from "./api.ts";
import { description, nameFilter, trimmedName } from "./fields.ts";
import { linkAt } from "./link.ts";

export const group = restResource("openstack_identity_group_v3", groups, {
  doc: "A group of users, who all have the roles that it is given.",
  fields: {
    name: trimmedName("Its name, which is unique in its domain.").required(),
    description,
    domain_id: string("The domain that it is in.").auto().forceNew(),
  },
}).findBy([["domain_id", "name"], ["name"]]);

export const groupLookup = lookup(group, {
  doc: "Finds one group.",
  filters: ["domain_id"],
  outputs: ["domain_id", "description"],
  fields: { name: nameFilter.required() },
});

export const membership = grant("openstack_identity_user_membership_v3", {
  doc: "Puts a user into a group.",
  name: "membership",
  fields: {
    user_id: ref(users, "The user.").required().forceNew(),
    group_id: ref(groups, "The group.").required().forceNew(),
  },
  idParts: ["user_id", "group_id"],
  all: async (op) => (await linkedIds(op, groupMembers)).map(([group_id, user_id]) => ({ group_id, user_id })),
  ...linkAt((ends: { user_id: string; group_id: string }) => ["groups", ends.group_id, "users", ends.user_id]),
});
