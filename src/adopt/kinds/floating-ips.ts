import type { Row } from "../../cloud/rest/collection.ts";
import { floatingIps, networks, ports } from "../../services/network/api.ts";
import { type Candidate, type Kind, listed } from "../kind.ts";
import { Link } from "../link.ts";
import type { Project } from "../project.ts";

const topic = "floating_ips";

/** It is named after, and selected with, what it leads to. */
function describe(row: Row, project: Project): Omit<Candidate, "row"> {
  const port = project.get(ports, row.port_id);
  if (!port) return { label: `ip ${row.floating_ip_address}` };
  return { parent: project.balancerOf(port.id) ?? (port.device_id || port.id) };
}

const association: Kind = {
  type: "openstack_networking_floatingip_associate_v2",
  name: "floating IP association",
  topic,
  find: (project) => project.all(floatingIps).flatMap((row) => (row.port_id ? [{ row, parent: row.id }] : [])),
  overrideArguments: (row, state, project) => ({
    floating_ip: new Link(floatingIps.name, row.id, "address", String(state.floating_ip)),
    ...(ipv4Count(project, row.port_id) === 1 && { fixed_ip: undefined }),
  }),
  after: (row, _state, project) =>
    project.get(ports, row.port_id)?.fixed_ips.flatMap(({ subnet_id }) => project.interfacesOf(subnet_id)) ?? [],
};

function ipv4Count(project: Project, portId: unknown): number | undefined {
  return project.get(ports, portId)?.fixed_ips.filter(({ ip_address }) => !ip_address.includes(":")).length;
}

export const floatingIpKinds: Kind[] = [
  listed("openstack_networking_floatingip_v2", floatingIps, {
    topic,
    omit: ["address", "port_id", "fixed_ip"],
    describe(row, project) {
      if (ipv4Count(project, row.port_id) !== 1) project.mention([row.fixed_ip_address]);
      return describe(row, project);
    },
    overrideArguments: ({ floating_network_id: id }, { pool }) => ({
      pool: new Link(networks.name, id, pool === id ? "id" : "name", String(pool)),
    }),
  }),
  association,
];
