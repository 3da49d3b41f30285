import { part } from "../../../../kit/part.ts";
import { block, string } from "../../../../schema/field.ts";
import type { Seen } from "../../../../schema/inferred.ts";
import type { Op } from "../../../../schema/operations.ts";
import { NOT_READ } from "../../../../schema/values.ts";
import { type Server, servers } from "../../api.ts";
import { bindNics, changeNics, requestNics } from "./changes.ts";
import { hasNeutron, nicsOf } from "./directory.ts";
import { groupFields, nicFields } from "./fields.ts";
import { applyGroups } from "./groups.ts";
import { describe } from "./matching.ts";
import { ownNics, report } from "./observe.ts";
import { planNics } from "./plan.ts";

export { detachPorts } from "./changes.ts";
export { securityGroups } from "./groups.ts";

/** It goes before `securityGroups`, which works on the ports that this part finds. */
export const networking = part(servers, {
  fields: nicFields,
  uses: groupFields,
  plan: planNics,
  createBody: requestNics,
  afterCreate: bindNics,
  async update(op) {
    if (!op.changed("network")) return;
    await changeNics(op);
    const standing = op.want.security_groups && !op.changed("security_groups");
    if (standing && (await hasNeutron(op.cloud))) await applyGroups(op);
  },
  async read(server, op) {
    const blocks = (await ownNics(server, op)).map((nic) => nic.block);
    // A server that is being built does not have its ports yet.
    const network = server.status === "BUILD" && op.known.network.length > 0 ? op.known.network : blocks;
    return { ...report(server, network), network_mode: NOT_READ, update_nics_in_place: NOT_READ };
  },
});

const outputFields = {
  network: block("Its NICs.", {
    uuid: string("The network's id.").computed(),
    name: string("The network's name.").computed(),
    port: string("The port's id.").computed(),
    fixed_ip_v4: string("Its IPv4 address.").computed(),
    fixed_ip_v6: string("Its IPv6 address.").computed(),
    mac: string("Its MAC address.").computed(),
  })
    .list()
    .auto()
    .widened(),
  access_ip_v4: string("The first IPv4 address of its NICs, else the server's own.").computed(),
  access_ip_v6: string("The first IPv6 address of its NICs, else the server's own.").computed(),
  security_groups: string("The names of its security groups.").set().computed(),
};

/** What a data source tells of a server's networking. */
export const nicOutputs = {
  fields: outputFields,
  async read(server: Server, { cloud }: Op): Promise<Seen<typeof outputFields>> {
    const network = (await nicsOf(cloud, server)).map((nic) => describe(nic, {}));
    return {
      ...report(server, network),
      security_groups: [...new Set(server.security_groups.map(({ name }) => name))],
    };
  },
};
