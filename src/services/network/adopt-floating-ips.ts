import type { Row } from "../../cloud/rest/collection.ts";
import { type Description, Link } from "../../schema/export-rule.ts";
import { type Relations, type Rule, ruleFor } from "../adopt-relations.ts";
import { floatingIps, networks, ports } from "./api.ts";
import { floatingIp } from "./floating-ip.ts";
import { floatingIpAssociate } from "./floating-ip-associate.ts";

const file = "floating_ips";

/** A floating IP is named after the server, load balancer or port that it leads to, and is selected with it. */
function describe(row: Row, relations: Relations): Description {
  const port = relations.get(ports, row.port_id);
  if (!port) return { label: `ip ${row.floating_ip_address}` };
  return { parent: relations.balancerOf(port.id) ?? (port.device_id || port.id) };
}

const association: Rule = {
  definition: floatingIpAssociate.definition,
  name: "floating IP association",
  file,
  describe: ({ id }) => ({ parent: id }),
  overrideArguments: (row, state, relations) => ({
    floating_ip: new Link(floatingIps.name, row.id, "address", String(state.floating_ip)),
    ...(relations.ipv4Count(row.port_id) === 1 && { fixed_ip: undefined }),
  }),
  dependsOn: (row, _state, relations) =>
    relations.get(ports, row.port_id)?.fixed_ips.flatMap(({ subnet_id }) => relations.interfacesOf(subnet_id)) ?? [],
};

export const floatingIpRules: Rule[] = [
  ruleFor(floatingIp, {
    file,
    omit: ["address", "port_id", "fixed_ip"],
    describe,
    overrideArguments: ({ floating_network_id: id }, { pool }) => ({
      pool: new Link(networks.name, id, pool === id ? "id" : "name", String(pool)),
    }),
  }),
  association,
];
