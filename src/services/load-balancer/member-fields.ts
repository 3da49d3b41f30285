import { canonicalAddress, ipAddress } from "../../kit/addresses.ts";
import { between } from "../../kit/text-fields.ts";
import { bool, int, ref } from "../../schema/field.ts";
import { subnets } from "../network/api.ts";
import { name } from "../network/common.ts";
import { adminStateUp } from "./fields.ts";

/** What describes a member, whether it is a resource or a block. */
export const memberFields = {
  name,
  address: ipAddress("The address that receives the traffic.").required(),
  protocol_port: int("The port that receives the traffic.").check(between(1, 65535)).required(),
  subnet_id: ref(subnets, "The subnet through which it is reached. By default that of the VIP."),
  weight: int("Its share of the traffic. With 0 it gets no new connections.").check(between(0, 256)),
  backup: bool("Whether it gets traffic only when all other members are down."),
  admin_state_up: adminStateUp,
  monitor_address: ipAddress("The address for health checks, where it is another."),
  monitor_port: int("The port for health checks, where it is another.")
    .check(between(1, 65535))
    .whenEmpty({ zero: "unset" }),
};

export interface Endpoint {
  readonly address: string;
  readonly protocol_port: number;
}

/** What makes a member unique in its pool. */
export const endpointOf = ({ address, protocol_port }: Endpoint): string =>
  `${canonicalAddress(address)} port ${protocol_port}`;
