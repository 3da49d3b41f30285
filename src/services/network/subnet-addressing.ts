// A subnet's gateway and allocation pools, which Neutron checks against each other.

import { ApiError, CloudError } from "../../cloud/errors.ts";
import { addressNumber, ipAddress, ipVersionOf, networkCidr, offsetAddress } from "../../kit/addresses.ts";
import { part } from "../../kit/part.ts";
import { block, bool, int } from "../../schema/field.ts";
import { isUnconfirmed } from "../../schema/imported.ts";
import type { State } from "../../schema/inferred.ts";
import { sameMeaning } from "../../schema/meaning.ts";
import type { Draft } from "../../schema/operations.ts";
import { isKnown, isUnknown, NOT_READ, UNKNOWN } from "../../schema/values.ts";
import { subnets } from "./api.ts";
import { baseOf, sizeOf } from "./prefix-ranges.ts";

const poolBounds = {
  start: ipAddress("The first address.").required(),
  end: ipAddress("The last address.").required(),
};
export const pool = block("The ranges that ports take addresses from.", poolBounds);
type Pool = State<typeof poolBounds>;

const offsetBounds = {
  start: int("The first address, counted as `cidrhost` counts: `10` is `.10` of a /24.").required(),
  end: int("The last address. A negative number counts from the end: `-2` is `.254` of a /24.").required(),
};
type Offsets = State<typeof offsetBounds>;

const fields = {
  gateway_ip: ipAddress("The default gateway. It defaults to the first address.")
    .auto()
    .conflicts("no_gateway")
    .follows("no_gateway"),
  no_gateway: bool("Gives the subnet no gateway.").default(false),
  allocation_pool: pool
    .set()
    .auto()
    .follows("gateway_ip", "no_gateway", "allocation_pool_offset", "no_allocation_pool"),
  allocation_pool_offset: block("A pool by its place in the CIDR, for when a subnet pool picks that.", offsetBounds)
    .set()
    .conflicts("allocation_pool")
    .partlyRead(),
  no_allocation_pool: bool("Gives the subnet no pool, so that a port gets only an address that it names.")
    .whenEmpty({ stored: "null" })
    .conflicts("allocation_pool", "allocation_pool_offset")
    .partlyRead(),
};

export const addressingInputs = {
  cidr: networkCidr("Its addresses. With a subnet pool it can be left out.").auto().forceNew(),
  ip_version: int("The IP version.").oneOf(4, 6).default(4).forceNew(),
  enable_dhcp: bool("Whether hosts get their addresses by DHCP.").default(true),
};
type Fields = typeof fields & typeof addressingInputs;

function fitIn(cidr: string, offsets: readonly Offsets[]): boolean {
  const size = sizeOf(cidr);
  return offsets.every(({ start, end }) => [start, end].every((offset) => -size <= offset && offset < size));
}

function poolsAt(cidr: string, offsets: readonly Offsets[]): Pool[] {
  if (!fitIn(cidr, offsets)) throw new CloudError(`allocation_pool_offset reaches beyond ${cidr}.`);
  const at = (offset: number): string => offsetAddress(baseOf(cidr), BigInt(offset) + (offset < 0 ? sizeOf(cidr) : 0n));
  return offsets.map(({ start, end }) => ({ start: at(start), end: at(end) }));
}

const liesAt = (cidr: string, offsets: readonly Offsets[], pools: readonly Pool[]): boolean =>
  fitIn(cidr, offsets) && sameMeaning(fields.allocation_pool.spec, poolsAt(cidr, offsets), pools);

/** Cuts the gateway out of the pool that holds it. */
function poolsAround(pools: readonly Pool[], gateway: string): Pool[] {
  const at = addressNumber(gateway);
  return pools.flatMap(({ start, end }) => {
    const [first, last] = [addressNumber(start), addressNumber(end)];
    if (at < first || at > last) return [{ start, end }];
    const before = at > first ? [{ start, end: offsetAddress(gateway, -1n) }] : [];
    return at < last ? [...before, { start: offsetAddress(gateway, 1n), end }] : before;
  });
}

/** `undefined` leaves the pools to the cloud. */
function statedPools(want: State<Fields>, cidr: string | undefined): Pool[] | undefined {
  if (want.no_allocation_pool) return [];
  if (cidr && want.allocation_pool_offset.length > 0) return poolsAt(cidr, want.allocation_pool_offset);
  return want.allocation_pool.length > 0 ? want.allocation_pool : undefined;
}

/** A create takes no pools before the CIDR is known, and takes an empty list for the default pool. */
const poolsComeLater = (want: State<Fields>): boolean =>
  want.no_allocation_pool === true || (want.allocation_pool_offset.length > 0 && !want.cidr);

function planPools(draft: Draft<Fields>): void {
  const { prior, config } = draft;
  const [cidr, offsets] = [draft.planned("cidr"), config.allocation_pool_offset];
  if (
    config.no_allocation_pool === true &&
    isUnconfirmed(draft.privateState, "no_allocation_pool") &&
    !prior?.allocation_pool.length
  )
    draft.recordOnly("no_allocation_pool");
  if (typeof cidr !== "string" || !isKnown<Offsets[]>(offsets) || offsets.length === 0) return;
  if (!prior && !fitIn(cidr, offsets)) draft.refuse("allocation_pool_offset", `reaches beyond ${cidr}`);
  if (
    isUnconfirmed(draft.privateState, "allocation_pool_offset") &&
    liesAt(cidr, offsets, prior?.allocation_pool ?? [])
  )
    draft.recordOnly("allocation_pool_offset");
}

export const addressing = part(subnets, {
  fields,
  uses: addressingInputs,
  plan(draft) {
    const { gateway_ip } = draft.config;
    if (gateway_ip && draft.planned("no_gateway")) draft.set("no_gateway", isUnknown(gateway_ip) ? UNKNOWN : false);
    planPools(draft);
  },
  createBody({ want }) {
    const gateway_ip = want.no_gateway ? null : want.gateway_ip;
    if (!poolsComeLater(want)) return { gateway_ip, allocation_pools: statedPools(want, want.cidr) };
    // Meanwhile a DHCP port would take an address from the default pool. IPv6 modes cannot do without DHCP.
    return { gateway_ip, enable_dhcp: want.ip_version === 4 ? false : undefined };
  },
  async afterCreate({ cloud, id, want }) {
    if (!poolsComeLater(want)) return;
    const { cidr } = await cloud.require(subnets, id);
    const body = { allocation_pools: statedPools(want, cidr), enable_dhcp: want.enable_dhcp };
    await cloud.update(subnets, id, body).catch((error: unknown) => {
      if (want.no_allocation_pool && want.enable_dhcp && error instanceof ApiError && error.status >= 409) {
        error.message += `\nWith DHCP on, OVN needs an address from a pool for its metadata port. Set enable_dhcp = false, or give a small allocation_pool.`;
      }
      throw error;
    });
  },
  updateBody({ want, prior, changed }, { cidr, gateway_ip, allocation_pools }) {
    const moves = changed("gateway_ip", "no_gateway");
    const next = want.no_gateway ? null : (want.gateway_ip ?? offsetAddress(baseOf(cidr), 1n));
    const body = { gateway_ip: moves ? next : undefined };
    const stated = statedPools(want, cidr);
    if (stated) {
      const differs = changed("allocation_pool", "allocation_pool_offset", "no_allocation_pool");
      return { ...body, allocation_pools: differs ? stated : undefined };
    }
    const gateway = moves ? next : gateway_ip;
    if (prior.no_allocation_pool) {
      const whole = poolsAt(cidr, [{ start: 1, end: ipVersionOf(cidr) === 4 ? -2 : -1 }]);
      return { ...body, allocation_pools: gateway ? poolsAround(whole, gateway) : whole };
    }
    return { ...body, allocation_pools: moves && gateway ? poolsAround(allocation_pools, gateway) : undefined };
  },
  read({ cidr, gateway_ip, allocation_pools: pools }, { known, importing }) {
    const { no_allocation_pool: none, allocation_pool_offset: offsets } = known;
    return {
      gateway_ip,
      no_gateway: !gateway_ip,
      allocation_pool: pools,
      allocation_pool_offset: liesAt(cidr, offsets, pools) ? offsets : [],
      no_allocation_pool: none || importing ? none && pools.length === 0 : NOT_READ,
    };
  },
});
