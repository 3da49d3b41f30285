// Where plain HTTP finds the objects of scripts/storm/services, in an order in which they can be deleted.
import type { Service } from "../rig/client.ts";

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
const named = (type: string, path: string, key: string, more: Partial<Kind> = {}): Kind =>
  own(type, path, key, { namedBy: "name", ...more });
const link = (type: string, path: string, key: string, id: string, held: string[]): Kind =>
  own(type, path, key, { id, held, follows: true });
const neutron = (type: string, path: string, key: string, more: Partial<Kind> = {}): Kind =>
  own(`networking_${type}`, `${path}?project_id=$project`, key, more);
const qosRule = (rule: string): Kind =>
  own(`networking_qos_${rule}_rule`, `qos/policies/$parent/${rule}_rules`, `${rule}_rules`);
const keystone = (kind: string, more: Partial<Kind> = {}): Kind =>
  named(`identity_${kind}`, `${kind}s`, `${kind}s`, more);
const barbican = (kind: string, more: Partial<Kind> = {}): Kind =>
  own(`keymanager_${kind}`, `${kind}s?limit=100`, `${kind}s`, { id: `${kind}_ref`, ...more });

export const KINDS: Partial<Record<Service, Kind[]>> = {
  network: [
    neutron("trunk", "trunks", "trunks"),
    neutron("rbac_policy", "rbac-policies", "rbac_policies"),
    neutron("address_group", "address-groups", "address_groups"),
    neutron("subnetpool", "subnetpools", "subnetpools"),
    neutron("addressscope", "address-scopes", "address_scopes"),
    neutron("qos_policy", "qos/policies", "policies", {
      below: ["bandwidth_limit", "dscp_marking", "minimum_bandwidth"].map(qosRule),
    }),
    neutron("floatingip", "floatingips", "floatingips", {
      listedByCore: true,
      below: [own("networking_portforwarding", "floatingips/$parent/port_forwardings", "port_forwardings")],
    }),
    named("networking_segment", "segments", "segments"),
  ],
  compute: [
    named("compute_aggregate", "os-aggregates", "aggregates"),
    named("compute_flavor", "flavors?is_public=None", "flavors", {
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
    named("blockstorage_volume_type", "types?is_public=None", "volume_types", {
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
    named("blockstorage_qos", "qos-specs", "qos_specs", {
      below: [
        link("blockstorage_qos_association", "qos-specs/$parent/associations", "qos_associations", "id", [
          "qos_id",
          "volume_type_id",
        ]),
      ],
    }),
  ],
  image: [
    own("images_image", "images?owner=$project", "images", {
      below: [link("images_image_access", "images/$parent/members", "members", "member_id", ["image_id", "member_id"])],
    }),
  ],
  dns: [
    own("dns_transfer_request", "zones/tasks/transfer_requests", "transfer_requests", { namedBy: "description" }),
    own("dns_zone", "zones", "zones", {
      below: [
        own("dns_zone_share", "zones/$parent/shares", "shared_zones"),
        own("dns_recordset", "zones/$parent/recordsets?type=A", "recordsets", { follows: true }),
      ],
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
