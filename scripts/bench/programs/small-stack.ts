// Four objects, for the case of a small stack in a large project.
import { network, port, type Stack, securityGroup, subnet } from "stackwright";

export const name = "small";

export default (stack: Stack): void => {
  const network_id = stack.add(network, { name });
  stack.add(subnet, { name, network_id, cidr: "10.200.0.0/24" });
  stack.add(port, { name, network_id, security_group_ids: [stack.add(securityGroup, { name })] });
};
