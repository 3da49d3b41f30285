import { floatingIp, keyPair, member, named, network, port, Stack, securityGroup, server, subnet } from "../index.ts";

const stack = new Stack();
const net = stack.add(network, { name: "net" });
const group = stack.add(securityGroup, { name: "api" });
const sub = stack.add(subnet, { name: "nodes" }, { lifecycle: "exists-and-validates" });
const security_group_ids = [group, named(securityGroup, "default")];
const nic = stack.add(
  port,
  { network_id: net, fixed_ip: [{ subnet_id: sub }], security_group_ids },
  { services: ["a"] },
);
stack.add(server, { name: "vm", key_pair: stack.add(keyPair, { name: "key" }).attr("name"), network: [{ port: nic }] });
stack.add(floatingIp, { pool: net.id, port_id: nic });
stack.add(member, { pool_id: "id", address: nic.attr("all_fixed_ips", 0), protocol_port: 80 });

// @ts-expect-error a misspelt field
stack.add(network, { nmae: "net" });
// @ts-expect-error a misspelt field in a block
stack.add(port, { network_id: net, fixed_ip: [{ subnet: sub }] });
// @ts-expect-error a handle of the wrong kind
stack.add(port, { network_id: group });
// @ts-expect-error a missing required field
stack.add(port, { name: "p" });
// @ts-expect-error an attribute is no argument
stack.add(network, { all_tags: [] });
// @ts-expect-error a list where text is needed
stack.add(network, { name: nic.attr("all_fixed_ips") });
// @ts-expect-error no such attribute
net.attr("cidr");
// @ts-expect-error a network fronts no service
stack.add(network, { name: "net" }, { services: ["a"] });
// @ts-expect-error no such life cycle
stack.add(network, { name: "net" }, { lifecycle: "replace" });
// @ts-expect-error a floating IP has no name
named(floatingIp, "address");
// @ts-expect-error a name gives a handle of its own kind
stack.add(port, { network_id: named(member, "web") });
