import type { Cloud } from "../../../cloud/cloud.ts";
import { canonicalMac, canonicalPrefix, ipPrefix, macAddress } from "../../../kit/addresses.ts";
import { intersect, isAmong, swap } from "../../../kit/members.ts";
import { part } from "../../../kit/part.ts";
import { plainChanges } from "../../../kit/plain.ts";
import { bool, ref } from "../../../schema/field.ts";
import { isUnconfirmed } from "../../../schema/imported.ts";
import type { State } from "../../../schema/inferred.ts";
import { isBlank, NOT_READ, UNKNOWN } from "../../../schema/values.ts";
import { type Port, ports, securityGroups } from "../api.ts";

/** The group that Neutron gave the port because none was named. */
async function defaultGroups(cloud: Cloud, port: Port): Promise<string[]> {
  if (port.security_groups.length === 0) return [];
  const groups = await cloud.list(securityGroups, { id: port.security_groups, name: "default" });
  return groups.filter((group) => group.name === "default").map((group) => group.id);
}

/** An import lists the port's groups, unless they are what omitting the argument gives. */
async function importedGroups(cloud: Cloud, { security_groups: all, tenant_id }: Port): Promise<string[]> {
  const only = all.length === 1 && all[0] ? await cloud.get(securityGroups, all[0]) : undefined;
  return only?.name === "default" && only.tenant_id === tenant_id ? [] : all;
}

const filtering = { port_security_enabled: bool("Whether security groups and anti-spoofing apply to it.").auto() };

/** Apart from `groups`, whose read may cost a request that a data source does not need. */
export const allGroups = part(ports, {
  fields: {
    all_security_group_ids: ref(securityGroups, "Every group on it, whoever added it.")
      .set()
      .computed()
      .follows("security_group_ids", "no_security_groups"),
  },
  read: (port) => ({ all_security_group_ids: port.security_groups }),
});

export const groups = part(ports, {
  fields: {
    ...filtering,
    security_group_ids: ref(
      securityGroups,
      "The groups to keep on it. With none, a new port gets the project's default group.",
    )
      .set()
      .conflicts("no_security_groups")
      .partlyRead(),
    no_security_groups: bool(
      "Gives it no group, not even the default one. Groups that others add later are left alone.",
    )
      .whenEmpty({ stored: "null" })
      .partlyRead(),
  },
  uses: allGroups.fields,
  plan(draft) {
    const { prior, config, privateState } = draft;
    if (!prior) return;
    const [all, listed] = [prior.all_security_group_ids, config.security_group_ids];
    if (isUnconfirmed(privateState, "no_security_groups")) {
      // An import sets the flag on a port with no groups, which a configuration need not repeat.
      if (!config.no_security_groups)
        draft.set("no_security_groups", isBlank(listed) && prior.no_security_groups ? true : config.no_security_groups);
      else if (all.length === 0) draft.recordOnly("no_security_groups");
    }
    const mayClear = draft.planned("no_security_groups") && draft.changed("port_security_enabled");
    if (mayClear && all.length > 0) draft.set("all_security_group_ids", UNKNOWN);
    // An import leaves out a lone default group.
    const listsAll = Array.isArray(listed) && listed.length === all.length && isAmong(listed, all);
    if (isUnconfirmed(privateState, "security_group_ids") && listsAll) draft.recordOnly("security_group_ids");
  },
  createBody: ({ want: { security_group_ids: ids, no_security_groups, port_security_enabled } }) => ({
    port_security_enabled,
    security_groups: no_security_groups || ids.length > 0 ? ids : undefined,
  }),
  async updateBody({ cloud, want, prior, changed }, port) {
    const body = plainChanges(filtering, want, () => changed("port_security_enabled"));
    // Port security cannot be turned off while anybody's group is on the port.
    const clears = changed("no_security_groups", "security_group_ids") || body.port_security_enabled === false;
    if (want.no_security_groups && clears) return { ...body, security_groups: [] };
    if (!changed("security_group_ids")) return body;
    const drop = prior.security_group_ids.length > 0 ? prior.security_group_ids : await defaultGroups(cloud, port);
    return { ...body, security_groups: swap(port.security_groups, drop, want.security_group_ids) };
  },
  async read(port, { cloud, known, importing }) {
    const all = port.security_groups;
    return {
      port_security_enabled: typeof port.port_security_enabled === "boolean" ? port.port_security_enabled : NOT_READ,
      security_group_ids: importing ? await importedGroups(cloud, port) : intersect(all, known.security_group_ids),
      // A group that an association adds later is no drift, or the two resources would undo each other.
      no_security_groups: importing ? all.length === 0 : NOT_READ,
    };
  },
});

export const pair = {
  ip_address: ipPrefix("The address or CIDR.").required(),
  mac_address: macAddress("The MAC address. It defaults to the port's own."),
};
type Pair = State<typeof pair>;

export const ownMac = macAddress("Its MAC address.").auto().forceNew();

export const pairKey =
  (portMac: string) =>
  ({ ip_address, mac_address }: Pair): string =>
    `${canonicalPrefix(ip_address)} ${canonicalMac(mac_address || portMac)}`;
