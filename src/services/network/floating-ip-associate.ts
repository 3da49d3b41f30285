import { releaseWhole, takeOverWhole } from "../../cloud/recovery/takeover.ts";
import { ipAddress } from "../../kit/addresses.ts";
import { listedOnce, listedRow } from "../../kit/rest-listing.ts";
import { findOne } from "../../kit/search.ts";
import { resource } from "../../schema/definition.ts";
import { ref } from "../../schema/field.ts";
import { floatingIps, ports } from "./api.ts";
import { associationOf, bindFloatingIp, unbindFloatingIp } from "./floating-ip-binding.ts";

export const floatingIpAssociate = resource("openstack_networking_floatingip_associate_v2", {
  doc: "Leads an existing floating IP to a port.",
  fields: {
    floating_ip: ipAddress("The floating address.").required().forceNew(),
    port_id: ref(ports, "The port that it leads to.").required(),
    fixed_ip: ipAddress("Which of the port's addresses it leads to.").auto().follows("port_id"),
  },
  identity: { format: "<floating IP id>" },
  keys: { by: [["floating_ip", "port_id"]] },
  async *list(op) {
    for (const row of await listedOnce(op, floatingIps)) {
      if (!row.port_id) continue;
      yield listedRow(floatingIps, row, { floating_ip: row.floating_ip_address, port_id: row.port_id });
    }
  },
  async create(op) {
    const { cloud, want } = op;
    const { id } = await findOne(cloud, floatingIps, { floating_ip_address: want.floating_ip });
    await takeOverWhole(op, associationOf(want.floating_ip), () =>
      bindFloatingIp(cloud, id, want.port_id, want.fixed_ip),
    );
    return id;
  },
  async read({ cloud, id, known }) {
    const row = await cloud.get(floatingIps, id);
    // On another port it is somebody else's association, which a destroy must not undo.
    if (!row?.port_id || row.port_id !== (known.port_id ?? row.port_id)) return undefined;
    return { floating_ip: row.floating_ip_address, port_id: row.port_id, fixed_ip: row.fixed_ip_address };
  },
  update: ({ cloud, id, want }) => bindFloatingIp(cloud, id, want.port_id, want.fixed_ip),
  delete: (op) =>
    releaseWhole(op, associationOf(op.prior.floating_ip), () => unbindFloatingIp(op.cloud, op.id, op.prior.port_id)),
});
