import type { Json } from "../http.ts";
import type { Exceptions, ObjectType } from "./object-type.ts";

const interfacePath = ({ instance_id, port_id }: Json): string => `servers/${instance_id}/os-interface/${port_id}`;

const association: ObjectType = {
  service: "network",
  async fetch(http, { floating_ip, instance_id }) {
    const [address] = (await http.get(`floatingips?floating_ip_address=${floating_ip}`)).floatingips;
    const port = address?.port_id && (await http.find(`ports/${address.port_id}`))?.port;
    return port?.device_id === instance_id ? address : undefined;
  },
  async remove(http, state) {
    const { id } = await association.fetch(http, state);
    await http.put(`floatingips/${id}`, { floatingip: { port_id: null } });
  },
};

export const attachments: Exceptions = {
  openstack_compute_interface_attach_v2: {
    fetch: async (http, state) => (await http.find(interfacePath(state)))?.interfaceAttachment,
    remove: (http, state) => http.delete(interfacePath(state)),
  },
  openstack_compute_floatingip_associate_v2: association,
};
