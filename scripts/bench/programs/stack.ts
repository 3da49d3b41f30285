// The stack that matches `largeProject` in configurations.ts. Its labels are that configuration's addresses, without types.
import { network, port, type Stack, securityGroup, securityGroupRule, server, subnet } from "stackwright";

const times = <T>(length: number, make: (index: number) => T): T[] => Array.from({ length }, (_, i) => make(i));
const cycle = <T>(items: T[], index: number): T => items[index % items.length] as T;

export function declareCopy(stack: Stack, copy: number): void {
  const name = (kind: string, index: number): string => `${kind}-${copy}-${index}`;
  const at = (kind: string, index: number): { label: string } => ({ label: `${kind}_${copy}[${index}]` });

  const nets = times(5, (i) => stack.add(network, { name: name("net", i) }, at("net", i)));
  const subnets = nets.map((network_id, i) =>
    stack.add(subnet, { name: name("subnet", i), network_id, cidr: `10.${copy}.${i}.0/24` }, at("subnet", i)),
  );
  const groups = times(10, (i) => stack.add(securityGroup, { name: name("group", i) }, at("group", i)));
  times(300, (i) =>
    stack.add(
      securityGroupRule,
      {
        security_group_id: cycle(groups, i),
        direction: "ingress",
        ethertype: "IPv4",
        protocol: "tcp",
        port_range_min: 8000 + i,
        port_range_max: 8000 + i,
        remote_ip_prefix: "10.0.0.0/8",
      },
      at("rule", i),
    ),
  );
  times(300, (i) =>
    stack.add(
      port,
      { name: name("port", i), network_id: cycle(nets, i), security_group_ids: [cycle(groups, i)] },
      { ...at("port", i), dependsOn: [cycle(subnets, i)] },
    ),
  );
  times(30, (i) =>
    stack.add(
      server,
      { name: name("server", i), image_name: "cirros", flavor_name: "m1.tiny", network: [{ uuid: cycle(nets, i) }] },
      { ...at("server", i), dependsOn: [cycle(subnets, i)] },
    ),
  );
}

export default (stack: Stack): void => {
  times(Number(process.env.BENCH_COPIES ?? 1), (copy) => declareCopy(stack, copy));
};
