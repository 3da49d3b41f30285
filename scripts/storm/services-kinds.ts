// How to tell a run's objects of scripts/storm/services from others', in an order in which they can be deleted.

import type { Service } from "../rig/client.ts";
import { type Place, placeOf, withQuery } from "../rig/places.ts";

export type Fields = Record<string, unknown>;

export interface Kind {
  /** The resource's type, without "openstack_" and its version. */
  type: string;
  /** The list. `$project` and `$user` are the run's, and `$parent` is the id of the row above. */
  path: string;
  /** The key of the list in the reply. */
  key: string;
  /** The list holds others' objects too: the run's are those that have its name in this field. */
  namedBy?: string;
  /** Leaves out what a service makes for itself. */
  counts?(row: Fields): boolean;
  /** The core inventory has these rows. They are here for the lists below them. */
  listedByCore?: true;
  /** The row's key for its id, or for a reference that ends in it. The default is `id`. */
  id?: string;
  /** The arguments that name the rows above and the row, where the resource's id does not end in the row's. */
  held?: string[];
  /** Its metadata is in the headers of a HEAD, not in the list. */
  hasHeaders?: true;
  /** It can never be changed, so its create token stays, in a field that no provider shows. */
  keepsToken?: true;
  /** The lists below each row. */
  below?: Kind[];
  /** It cannot be deleted at its list's path, but goes with another object. */
  follows?: true;
}

const own = (type: string, path: string, key: string, more: Partial<Kind> = {}): Kind => ({ type, path, key, ...more });
/** A plain REST type, whose collection tells where it lives. `filter` narrows its list. */
function rest(type: string, more: Partial<Kind> = {}, filter: Place["query"] = {}): Kind {
  const { path, query, key, id } = placeOf(type);
  return own(type, withQuery(path, { ...query, ...filter }), key, { id, ...more });
}
const named = (type: string, more: Partial<Kind> = {}): Kind => rest(type, { namedBy: "name", ...more });
const link = (type: string, path: string, key: string, id: string, held: string[]): Kind =>
  own(type, path, key, { id, held, follows: true });
const neutron = (type: string, more: Partial<Kind> = {}): Kind =>
  rest(`networking_${type}`, more, { project_id: "$project" });
const qosRule = (rule: string): Kind => rest(`networking_qos_${rule}_rule`);
const keystone = (kind: string, more: Partial<Kind> = {}): Kind => named(`identity_${kind}`, more);
const barbican = (kind: string, more: Partial<Kind> = {}): Kind => rest(`keymanager_${kind}`, more);

export const KINDS: Partial<Record<Service, Kind[]>> = {
  network: [
    neutron("trunk"),
    neutron("rbac_policy"),
    neutron("address_group"),
    neutron("subnetpool"),
    neutron("addressscope"),
    neutron("qos_policy", {
      below: ["bandwidth_limit", "dscp_marking", "minimum_bandwidth"].map(qosRule),
    }),
    neutron("floatingip", {
      listedByCore: true,
      below: [rest("networking_portforwarding")],
    }),
    named("networking_segment"),
  ],
  compute: [
    named("compute_aggregate"),
    named("compute_flavor", {
      below: [
        link("compute_flavor_access", "flavors/$parent/os-flavor-access", "flavor_access", "tenant_id", [
          "flavor_id",
          "tenant_id",
        ]),
      ],
    }),
  ],
  volumev3: [
    own("blockstorage_volume_attach", "attachments", "attachments"),
    named("blockstorage_volume_type", {
      below: [
        link(
          "blockstorage_volume_type_access",
          "types/$parent/os-volume-type-access",
          "volume_type_access",
          "project_id",
          ["volume_type_id", "project_id"],
        ),
      ],
    }),
    named("blockstorage_qos", {
      below: [
        link("blockstorage_qos_association", "qos-specs/$parent/associations", "qos_associations", "id", [
          "qos_id",
          "volume_type_id",
        ]),
      ],
    }),
  ],
  image: [
    rest(
      "images_image",
      {
        below: [
          link("images_image_access", "images/$parent/members", "members", "member_id", ["image_id", "member_id"]),
        ],
      },
      { owner: "$project" },
    ),
  ],
  dns: [
    rest("dns_transfer_request", { namedBy: "description" }),
    rest("dns_zone", {
      below: [rest("dns_zone_share"), rest("dns_recordset", { follows: true }, { type: "A" })],
    }),
  ],
  "key-manager": [
    barbican("order", { keepsToken: true }),
    barbican("container"),
    barbican("secret", { counts: ({ name }) => !String(name).endsWith("-ordered") }),
  ],
  "object-store": [
    own("objectstorage_container", "?format=json", "rows", {
      id: "name",
      hasHeaders: true,
      below: [
        own("objectstorage_object", "$parent?format=json&versions", "rows", {
          id: "name",
          held: ["container_name", "name"],
        }),
      ],
    }),
  ],
  identity: [
    keystone("limit", { namedBy: "description" }),
    keystone("registered_limit", { namedBy: "description" }),
    keystone("endpoint"),
    keystone("service"),
    own("identity_application_credential", "users/$user/application_credentials", "application_credentials"),
    keystone("user", {
      below: [own("identity_ec2_credential", "users/$parent/credentials/OS-EC2", "credentials", { id: "access" })],
    }),
    keystone("group", {
      below: [link("identity_user_membership", "groups/$parent/users", "users", "id", ["group_id", "user_id"])],
    }),
    keystone("role"),
    keystone("project"),
  ],
};
