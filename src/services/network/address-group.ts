import { canonicalPrefix, ipPrefix } from "../../kit/addresses.ts";
import { intersect, without } from "../../kit/members.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { addressGroups, extension } from "./api.ts";
import { description, name, tenantId } from "./common.ts";
import { actOnMembers } from "./member-action.ts";
import { distinctPrefixes } from "./prefix-ranges.ts";

const members = part(addressGroups, {
  fields: { addresses: ipPrefix("All of its addresses and CIDRs.").set().required() },
  createBody: ({ want }) => ({ addresses: distinctPrefixes(want.addresses) }),
  // Adding comes first, so that a host whose prefix is only widened or narrowed never loses access.
  async update({ cloud, id, want }) {
    await actOnMembers(cloud, addressGroups, id, {
      action: "add_addresses",
      key: "addresses",
      pending: ({ addresses }) => without(distinctPrefixes(want.addresses), addresses, canonicalPrefix),
    });
    await actOnMembers(cloud, addressGroups, id, {
      action: "remove_addresses",
      key: "addresses",
      pending: ({ addresses }) => without(addresses, want.addresses, canonicalPrefix),
    });
  },
  // Several of the user's spellings may stand for one of Neutron's addresses.
  read: ({ addresses }, { known }) => ({
    addresses: [
      ...intersect(known.addresses, addresses, canonicalPrefix),
      ...without(addresses, known.addresses, canonicalPrefix),
    ],
  }),
});

export const addressGroup = restResource("openstack_networking_address_group_v2", addressGroups, {
  doc: "A set of addresses that security group rules can name as their remote side.",
  needs: extension("address-group"),
  fields: { name, description, project_id: tenantId },
  timeouts: { delete: "10m" },
}).with(members);
