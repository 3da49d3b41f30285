import { type Filter, Link } from "../../schema/export-rule.ts";
import { elementsOf, membersOf } from "../../schema/meaning.ts";
import { isBlank } from "../../schema/values.ts";
import { type Lookup, type Rule, ruleFor } from "../adopt-relations.ts";
import { servers } from "../compute/api.ts";
import { isRouterInterface, networks, ports, subnets } from "./api.ts";
import { port } from "./port/index.ts";
import { portLookup } from "./port/lookups.ts";
import { portManage } from "./port-manage/index.ts";

const file = "ports";

const portRule = ruleFor(port, {
  file,
  omit: ["mac_address", "device_id", "device_owner"],
  cloudDefaults: { admin_state_up: [true] },
  describe(row, relations) {
    const maker = relations.makerOf(row);
    return { parent: row.device_id, skip: maker && `${maker} owns it` };
  },
  overrideArguments(row, _state, relations) {
    const { security_groups: groups, port_security_enabled: filtered, "binding:vnic_type": vnic_type } = row;
    const inherited = relations.get(networks, row.network_id)?.port_security_enabled ?? true;
    // Octavia puts its own group on a VIP's port, and Nova sets `dns_name` on a server's port.
    const groupsAreOurs = !relations.balancerOf(row.id);
    return {
      ...((!groupsAreOurs || relations.isOnlyDefaultGroup(groups)) && { security_group_ids: undefined }),
      ...(row.device_owner?.startsWith("compute:") && { dns_name: undefined }),
      no_security_groups: (groupsAreOurs && groups.length === 0 && filtered !== false) || undefined,
      port_security_enabled: typeof filtered === "boolean" && filtered !== inherited ? filtered : undefined,
      no_fixed_ip: row.fixed_ips.length === 0 || undefined,
      fixed_ip: row.fixed_ips.map(({ subnet_id, ip_address }) => ({
        subnet_id: new Link(subnets.name, subnet_id),
        ip_address: isRouterInterface(row) ? ip_address : relations.addressToWrite(ip_address, subnet_id),
      })),
      binding: vnic_type && vnic_type !== "normal" ? [{ vnic_type }] : undefined,
    };
  },
});

/** Holds the settings of a port that Nova made which a `network` block cannot state, so a replaced server gets them. */
const settingsRule: Rule = {
  definition: portManage.definition,
  name: "port settings",
  file,
  find: (relations) =>
    relations
      .all(ports)
      .filter(
        (row) =>
          relations.makerOf(row) === "Nova" && ![row.description, row.tags, row.allowed_address_pairs].every(isBlank),
      )
      .map((row) => ({ id: row.id, row, values: {} })),
  describe: (row) => ({ parent: row.device_id }),
  overrideArguments(row, state) {
    const { description, all_tags, allowed_address_pairs } = membersOf(elementsOf(state.ports)[0]);
    return { port_ids: [row.id], description, tags: all_tags, allowed_address_pairs };
  },
};

export const portRules: Rule[] = [portRule, settingsRule];

export const portLookups: Lookup[] = [
  {
    collection: ports,
    dataSource: portLookup,
    alias: (id, relations) =>
      relations.isUserMade(id) ? undefined : (relations.vipPortOf(id) ?? new Link("router interface", id, "port_id")),
    label: (id, relations) => relations.serverOf(id)?.name,
    // A port that Nova made is found through its server, so that a replaced server's port is found too. A server
    // refers to the ports that a user made, so finding one of those through the server would be a cycle.
    filter(id, relations): Filter | undefined {
      const [row, server] = [relations.get(ports, id), relations.serverOf(id)];
      if (!row || !server || relations.isUserMade(id)) return undefined;
      const device_id = new Link(servers.name, server.id);
      if (relations.portsOf(server.id).length === 1) return { device_id };
      return { device_id, network_id: new Link(networks.name, row.network_id) };
    },
  },
];
