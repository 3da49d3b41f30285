import * as sw from "../../src/index.ts";

/** A network, and for each node a port, a server and an attached volume. */
export const nodes =
  (count, machine = {}) =>
  (s) => {
    const network_id = s.add(sw.network, { name: "net" });
    s.add(sw.subnet, { name: "sub", network_id, cidr: "10.0.0.0/24" });
    for (let n = 1; n <= count; n++) {
      const name = `node-${n}`;
      const port = s.add(sw.port, { name, network_id });
      const args = { name, image_name: "cirros", flavor_name: "m1.tiny", network: [{ port }], ...machine };
      s.add(sw.volumeAttachment, {
        instance_id: s.add(sw.server, args),
        volume_id: s.add(sw.volume, { name, size: 1 }),
      });
    }
  };

/** Each object that has an action, such as `delete held volume "a"`. */
export const actionsOf = ({ objects }) =>
  objects.flatMap(({ action, status, label }) => (action === "none" ? [] : `${action} ${status} ${label}`));
