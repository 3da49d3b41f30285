import { ApiError } from "../core/errors.ts";
import { block, formatAddress, networkOf, overlaps, width } from "../core/ip.ts";
import { type Attributes, labelsOnly, NAMED } from "./attributes.ts";
import { bool, cidr, natural, uniqueList } from "./checks.ts";
import { collection } from "./collection.ts";
import { invalidInput, refused } from "./errors.ts";
import type { SubnetPool } from "./rows.ts";
import type { Context } from "./state.ts";

function allocationFailure(reason: string): ApiError {
  return new ApiError(500, "SubnetAllocationError", `Failed to allocate subnet: ${reason}.`);
}

/** Gives the CIDR that was asked for if the pool has it free, or else the next free one of that length. */
export function takePrefix({ db }: Context, pool: SubnetPool, wanted: string | undefined, prefixlen?: number): string {
  const length = wanted ? block(wanted).prefix : (prefixlen ?? pool.default_prefixlen);
  const bound = `Unable to allocate subnet with prefix length ${length},`;
  if (length < pool.min_prefixlen) {
    throw refused("MinPrefixSubnetAllocationError", `${bound} minimum allowed prefix is ${pool.min_prefixlen}.`);
  }
  if (length > pool.max_prefixlen) {
    throw refused("MaxPrefixSubnetAllocationError", `${bound} maximum allowed prefix is ${pool.max_prefixlen}.`);
  }
  const taken = db.subnets.rows.by("subnetpool_id", pool.id).map((subnet) => subnet.cidr);
  if (wanted) {
    const inside = pool.prefixes.some((prefix) => overlaps(prefix, wanted) && block(prefix).prefix <= length);
    if (inside && !taken.some((other) => overlaps(other, wanted))) return wanted;
    throw allocationFailure("Cannot allocate requested subnet from the available set of prefixes");
  }
  const size = 1n << BigInt(width(pool.ip_version) - length);
  const used = taken.map(block).sort((a, b) => (a.first < b.first ? -1 : 1));
  for (const { first, last } of pool.prefixes.map(block)) {
    let start = first;
    for (const other of used) {
      if (other.first < start + size && other.last >= start) start = (other.last / size + 1n) * size;
    }
    if (start + size - 1n <= last) return `${formatAddress(start, pool.ip_version)}/${length}`;
  }
  throw allocationFailure(`Insufficient prefix space to allocate subnet size /${length}`);
}

const attributes = {
  ...NAMED,
  name: { ...NAMED.name, required: true },
  prefixes: { check: uniqueList(cidr), required: true },
  min_prefixlen: { check: natural },
  max_prefixlen: { check: natural },
  default_prefixlen: { check: natural },
  default_quota: { check: natural },
  shared: { check: bool, admin: { unless: false } },
  is_default: { check: bool, admin: { unless: false } },
} satisfies Attributes;

export const subnetPools = collection({
  path: "/subnetpools",
  singular: "subnetpool",
  table: (db) => db.subnetPools,
  attributes,
  readOnly: ["ip_version"],
  filters:
    "name ip_version min_prefixlen max_prefixlen default_prefixlen default_quota shared is_default address_scope_id",
  // Neutron spells the lengths as text.
  view: (_, pool) => ({
    ...pool,
    default_quota: pool.default_quota ?? null,
    address_scope_id: null,
    min_prefixlen: String(pool.min_prefixlen),
    max_prefixlen: String(pool.max_prefixlen),
    default_prefixlen: String(pool.default_prefixlen),
  }),
  create({ db }, input) {
    const [ip_version, other] = new Set(input.prefixes.map((prefix) => block(prefix).version));
    if (!ip_version) throw refused("EmptySubnetPoolPrefixList", "Empty subnet pool prefix list.");
    if (other) throw refused("PrefixVersionMismatch", "Cannot mix IPv4 and IPv6 prefixes in a subnet pool.");
    const { min_prefixlen = ip_version === 4 ? 8 : 64, max_prefixlen = width(ip_version) } = input;
    const { default_prefixlen = min_prefixlen } = input;
    if (min_prefixlen > default_prefixlen || default_prefixlen > max_prefixlen || max_prefixlen > width(ip_version)) {
      throw refused(
        "IllegalSubnetPoolPrefixBounds",
        `Illegal prefix bounds: min_prefixlen=${min_prefixlen}, default_prefixlen=${default_prefixlen}, max_prefixlen=${max_prefixlen}.`,
      );
    }
    if (
      input.is_default &&
      db.subnetPools.rows.all().some((pool) => pool.is_default && pool.ip_version === ip_version)
    ) {
      throw invalidInput(
        "A default subnetpool for this IP family has already been set. Only one default may exist per IP family",
      );
    }
    const derived = {
      ip_version,
      min_prefixlen,
      max_prefixlen,
      default_prefixlen,
      prefixes: input.prefixes.map(networkOf),
    };
    return db.subnetPools.add({ shared: false, is_default: false, ...input, ...derived });
  },
  update: ({ db }, { id }, changes) => void db.subnetPools.change(id, labelsOnly("a subnet pool", changes)),
  remove({ db }, { id }) {
    if (db.subnets.rows.first("subnetpool_id", id)) {
      throw refused("SubnetPoolDeleteError", "Unable to delete subnet pool: Subnet pool has existing allocations.");
    }
    db.subnetPools.rows.delete(id);
  },
});
