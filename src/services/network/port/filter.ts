import type { Cloud } from "../../../cloud/cloud.ts";
import type { Query } from "../../../cloud/connection.ts";
import { canonicalAddress, ipAddress } from "../../../kit/addresses.ts";
import { pickFields } from "../../../kit/lookup.ts";
import { intersect } from "../../../kit/members.ts";
import { matching, search } from "../../../kit/search.ts";
import { pattern, patternTest } from "../../../kit/text-fields.ts";
import { ref, string } from "../../../schema/field.ts";
import type { State } from "../../../schema/inferred.ts";
import { type Port, ports, securityGroups } from "../api.ts";
import { port } from "./index.ts";

/** A longer query can exceed a proxy's limit on URLs. */
const MOST_IDS_SENT = 80;

/** The port's own fields to filter by. */
export const filters = [
  "name",
  "description",
  "admin_state_up",
  "network_id",
  "tenant_id",
  "device_owner",
  "device_id",
  "mac_address",
  "dns_name",
  "tags",
] as const;

export const ownFilters = {
  project_id: string("The project that owns it."),
  status: string("Its status, such as `ACTIVE`."),
  fixed_ip: ipAddress("One of its addresses.").providerOnly(),
  security_group_ids: ref(securityGroups, "Security groups, of which it has at least one.").set().providerOnly(),
  name_regex: pattern("A pattern that its name contains."),
  description_regex: pattern("A pattern that its description contains."),
};
type OwnFilters = State<typeof ownFilters>;

export const portId = ref(ports, "Its id.").api("id");

export const filterFields = { ...pickFields(port.fields, filters, () => "optional"), ...ownFilters, port_id: portId };
export type Filter = OwnFilters & Readonly<Record<string, unknown>>;

export function query({ fixed_ip, security_group_ids: groups }: OwnFilters): Query {
  return {
    fixed_ips: fixed_ip && `ip_address=${canonicalAddress(fixed_ip)}`,
    security_groups: groups.length > 0 && groups.length <= MOST_IDS_SENT ? groups : undefined,
  };
}

export function refine(rows: Port[], { want }: { want: OwnFilters }): Port[] {
  const { fixed_ip, security_group_ids } = want;
  const fitsName = patternTest(want.name_regex);
  const fitsDescription = patternTest(want.description_regex);
  return rows.filter(
    (row) =>
      (!fixed_ip || row.fixed_ips.some((ip) => canonicalAddress(ip.ip_address) === canonicalAddress(fixed_ip))) &&
      (security_group_ids.length === 0 || intersect(row.security_groups, security_group_ids).length > 0) &&
      fitsName(row.name) &&
      fitsDescription(row.description),
  );
}

export async function findPorts(cloud: Cloud, want: Filter, order: Query = {}): Promise<Port[]> {
  return refine(await search(cloud, ports, filterFields, want, { ...query(want), ...order }), { want });
}

/** Those of the given ports that `findPorts` would find. */
export function matchingPorts(rows: readonly Port[], want: Filter): Port[] {
  return refine(matching(rows, filterFields, want), { want });
}
