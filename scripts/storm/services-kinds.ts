// The lists that hold the objects of scripts/storm/services. Those of REST types follow from their collections.

import { ownerOf } from "../../src/cloud/rest/collection.ts";
import type { Service } from "../rig/client.ts";
import { isListed } from "../rig/contents.ts";
import { type Place, placesIn, withQuery } from "../rig/places.ts";

export type Fields = Record<string, unknown>;

export interface Kind {
  /** The resource's type, without "openstack_" and its version. */
  type: string;
  service: Service;
  /** The list. `$project` and `$user` are the run's, and `$parent` is the id of the row above. */
  path: string;
  /** The list that shows whole rows, where `path` gives only their names. */
  detailPath?: string;
  /** The path gives one bare row, or `{}`, in place of a list. */
  isSingle?: true;
  /** The key of the list in the reply. */
  key: string;
  /** Where the list holds others' objects too: the row's project. The run's rows have its project or its name. */
  ownerOf?(row: Fields): string | undefined;
  /** Leaves out what a service makes for itself. */
  counts?(row: Fields): boolean;
  /** The core inventory has these rows. They are here for the lists below them. */
  listedByCore?: boolean;
  /** The row's key for its id, or for a reference that ends in it. The default is `id`. */
  id?: string;
  /** The arguments that name the rows above and the row, where the resource's id does not end in the row's. */
  held?: string[];
  /** Its metadata is in the headers of a HEAD, not in the list. */
  hasHeaders?: true;
  /** It can never be changed, so its create token stays, in a field that no provider shows. */
  keepsToken?: boolean | undefined;
  /** The rows that do not count cannot be removed, since the next list makes them again. */
  defaultsStay?: true;
  /** The lists below each row. */
  below?: Kind[];
  /** It cannot be deleted at its list's path, but goes with another object. */
  follows?: boolean;
  /** What follows the list's path in the row's own, if that is not its id. */
  addressOf?(row: Fields): string;
  /** The update without which it cannot be deleted. */
  release?: object;
}

/** `parent` is the type of the rows above it. */
type Listing = Kind & { parent?: string | undefined };

/** A row that only joins its parent to something else. */
const link = (type: string, parent: string, list: Pick<Kind, "service" | "path" | "key" | "id" | "held">): Listing => ({
  ...list,
  type,
  parent,
  follows: true,
});

const ofInstance = (type: string, key: string): Listing =>
  link(type, "db_instance", {
    service: "database",
    path: `instances/$parent/${key}`,
    key,
    id: "name",
    held: ["instance_id", "name"],
  });

/** The lists that no collection describes. */
const IRREGULAR: Listing[] = [
  link("compute_flavor_access", "compute_flavor", {
    service: "compute",
    path: "flavors/$parent/os-flavor-access",
    key: "flavor_access",
    id: "tenant_id",
    held: ["flavor_id", "tenant_id"],
  }),
  link("blockstorage_volume_type_access", "blockstorage_volume_type", {
    service: "volumev3",
    path: "types/$parent/os-volume-type-access",
    key: "volume_type_access",
    id: "project_id",
    held: ["volume_type_id", "project_id"],
  }),
  link("sharedfilesystem_sharetype_access", "sharedfilesystem_sharetype", {
    service: "sharev2",
    path: "types/$parent/share_type_access",
    key: "share_type_access",
    id: "project_id",
    held: ["share_type_id", "project_id"],
  }),
  {
    type: "blockstorage_volume_type_encryption",
    parent: "blockstorage_volume_type",
    service: "volumev3",
    path: "types/$parent/encryption",
    key: "",
    id: "volume_type_id",
    isSingle: true,
    follows: true,
  },
  link("blockstorage_qos_association", "blockstorage_qos", {
    service: "volumev3",
    path: "qos-specs/$parent/associations",
    key: "qos_associations",
    held: ["qos_id", "volume_type_id"],
  }),
  link("images_image_access", "images_image", {
    service: "image",
    path: "images/$parent/members",
    key: "members",
    id: "member_id",
    held: ["image_id", "member_id"],
  }),
  link("identity_user_membership", "identity_group", {
    service: "identity",
    path: "groups/$parent/users",
    key: "users",
    held: ["group_id", "user_id"],
  }),
  ofInstance("db_database", "databases"),
  ofInstance("db_user", "users"),
  { type: "blockstorage_volume_attach", service: "volumev3", path: "attachments", key: "attachments" },
  {
    type: "objectstorage_container",
    service: "object-store",
    path: "?format=json",
    key: "rows",
    id: "name",
    hasHeaders: true,
  },
  {
    type: "objectstorage_object",
    parent: "objectstorage_container",
    service: "object-store",
    path: "$parent?format=json&versions",
    key: "rows",
    id: "name",
    held: ["container_name", "name"],
  },
  {
    type: "identity_application_credential",
    service: "identity",
    path: "users/$user/application_credentials",
    key: "application_credentials",
  },
  {
    type: "identity_ec2_credential",
    parent: "identity_user",
    service: "identity",
    path: "users/$parent/credentials/OS-EC2",
    key: "credentials",
    id: "access",
  },
];

/** Designate makes each zone's NS and SOA records, and a Barbican order makes a secret. */
const isAskedFor = ({ type, name }: Fields): boolean =>
  type !== "NS" && type !== "SOA" && !String(name).endsWith("-ordered");

/** Neutron makes each project a default firewall, and Magnum makes a cluster's first node groups. */
const isNoDefault = ({ name }: Fields): boolean => !/^default\b/.test(String(name));

/** What a collection does not tell, by the key of its list. */
const ODDITIES: Record<string, Partial<Kind>> = {
  recordsets: { follows: true },
  firewall_rules: { counts: isNoDefault, defaultsStay: true },
  firewall_policies: { counts: isNoDefault, defaultsStay: true },
  firewall_groups: { counts: isNoDefault, defaultsStay: true, release: { firewall_group: { ports: [] } } },
  nodegroups: { counts: isNoDefault, follows: true },
  stacks: { addressOf: ({ stack_name, id }) => `${stack_name}/${id}` },
};

function restListing({ type, service, collection, path, listPath, query, key, id }: Place, places: Place[]): Listing {
  const above = "parent" in collection ? collection.parent : undefined;
  const token = collection.recovery?.token;
  // Barbican lists only the login's project, and its rows name none.
  const isShared = !above && service !== "key-manager";
  return {
    type,
    service,
    key,
    id,
    path: withQuery(path, service === "image" ? { ...query, owner: "$project" } : query),
    ...(["volumev3", "sharev2"].includes(service) && listPath !== path && { detailPath: withQuery(listPath, query) }),
    parent: above && places.find((each) => each.collection.name === above.name)?.type,
    ...(isShared && { ownerOf: (row: Fields) => ownerOf(collection, row) }),
    counts: isAskedFor,
    listedByCore: isListed(type),
    keepsToken: token && !token.restore && !token.remove,
    ...ODDITIES[key],
  };
}

/** The lists of a configuration's objects, each with those below it. */
export function kindsIn(configuration: string): Kind[] {
  // An accepted transfer cannot be deleted, and outlives its zone.
  const places = placesIn(configuration).filter(({ key }) => key !== "transfer_accepts");
  const irregular = IRREGULAR.filter(({ type }) => configuration.includes(`"openstack_${type}_v`));
  const all = [...places.map((place) => restListing(place, places)), ...irregular];
  const below = (parent: string | undefined): Kind[] =>
    all.filter((each) => each.parent === parent).map((each) => ({ ...each, below: below(each.type) }));
  return below(undefined).filter((kind) => !kind.listedByCore || kind.below?.length);
}
