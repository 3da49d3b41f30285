import { block } from "../core/ip.ts";
import type { Json } from "../core/json.ts";
import { stableId } from "../keystone/directory.ts";
import { bookmark, type Call, from, links } from "./call.ts";
import { vmState } from "./lifecycle.ts";
import { portsOf } from "./nics.ts";
import { groupsOf } from "./security-groups.ts";
import type { NovaState, Server } from "./state.ts";
import { zoneOf } from "./zones.ts";

const POWER_STATES: Record<string, number> = {
  building: 0,
  error: 0,
  paused: 3,
  stopped: 4,
  shelved: 4,
  shelved_offloaded: 4,
  suspended: 7,
};

/** By network name, so two networks of one name share a list. */
export function addressesOf(db: NovaState, server: Server): Record<string, Json[]> {
  const addresses = new Map<string, Json[]>();
  for (const port of portsOf(db, server)) {
    const { name } = db.network.networks.find(port.network_id);
    const entry = (addr: string, type: string): Json => ({
      version: block(addr).version,
      addr,
      "OS-EXT-IPS:type": type,
      "OS-EXT-IPS-MAC:mac_addr": port.mac_address,
    });
    const floating = db.network.floatingIps.rows.by("port_id", port.id);
    const entries = port.fixed_ips.flatMap(({ ip_address }) => [
      entry(ip_address, "fixed"),
      ...floating
        .filter((ip) => ip.fixed_ip_address === ip_address)
        .map((ip) => entry(ip.floating_ip_address, "floating")),
    ]);
    if (entries.length > 0) addresses.set(name, [...(addresses.get(name) ?? []), ...entries]);
  }
  return Object.fromEntries(addresses);
}

function flavorView(call: Call, { flavor }: Server): Json {
  const { id, name, vcpus, ram, disk, ephemeral, swap, extra_specs } = flavor;
  if (call.version < 47) return { id, links: [bookmark(call, `flavors/${id}`)] };
  return { original_name: name, vcpus, ram, disk, ephemeral, swap, extra_specs };
}

function adminView(call: Call, server: Server): Json {
  return {
    "OS-EXT-SRV-ATTR:host": server.host,
    "OS-EXT-SRV-ATTR:hypervisor_hostname": server.host,
    "OS-EXT-SRV-ATTR:instance_name": `instance-${server.id.slice(0, 8)}`,
    ...from(call, 3, {
      "OS-EXT-SRV-ATTR:hostname": server.hostname,
      "OS-EXT-SRV-ATTR:root_device_name": "/dev/vda",
      "OS-EXT-SRV-ATTR:user_data": server.user_data,
    }),
    ...from(call, 16, { host_status: server.host ? "UP" : "" }),
  };
}

export function briefView(call: Call, { id, name }: Server): Json {
  return { id, name, links: links(call, `servers/${id}`) };
}

/** A row of the detailed list. */
export function listView(call: Call, server: Server): Json {
  const { db } = call;
  const { status, image_id, metadata, accessIPv4, accessIPv6, created, updated, user_id, key_name } = server;
  const groups = groupsOf(db, server).map(({ name }) => ({ name }));
  return {
    ...briefView(call, server),
    ...{ status, metadata, accessIPv4, accessIPv6, created, updated, user_id, key_name },
    tenant_id: server.project_id,
    hostId: server.host ? stableId(server.project_id + server.host) : "",
    image: image_id && { id: image_id, links: [bookmark(call, `images/${image_id}`)] },
    flavor: flavorView(call, server),
    addresses: addressesOf(db, server),
    config_drive: server.config_drive ? "True" : "",
    ...(/^(ACTIVE|BUILD|REBUILD|RESIZE|VERIFY_RESIZE|MIGRATING)$/.test(status) && { progress: 0 }),
    ...(status === "ERROR" && server.fault && { fault: server.fault }),
    ...(groups.length > 0 && { security_groups: groups }),
    "OS-DCF:diskConfig": server.disk_config,
    "OS-EXT-AZ:availability_zone": server.host ? zoneOf(db, server.host) : (server.pinned_zone ?? ""),
    "OS-EXT-STS:vm_state": vmState(server),
    "OS-EXT-STS:task_state": server.task_state,
    "OS-EXT-STS:power_state": POWER_STATES[vmState(server)] ?? 1,
    "OS-SRV-USG:launched_at": server.launched_at?.replace("Z", ".000000") ?? null,
    "OS-SRV-USG:terminated_at": null,
    "os-extended-volumes:volumes_attached": db.disks
      .by("server_id", server.id)
      .map(({ volume_id, delete_on_termination }) => ({ id: volume_id, ...from(call, 3, { delete_on_termination }) })),
    ...(call.caller.admin && adminView(call, server)),
    ...from(call, 9, { locked: false }),
    ...from(call, 19, { description: server.description }),
    ...from(call, 26, { tags: server.tags }),
    ...from(call, 63, { trusted_image_certificates: null }),
    ...from(call, 73, { locked_reason: null }),
    ...from(call, 90, { "OS-EXT-SRV-ATTR:hostname": server.hostname }),
    ...from(call, 96, { pinned_availability_zone: server.pinned_zone }),
    ...from(call, 100, { scheduler_hints: server.scheduler_hints }),
  };
}

export function showView(call: Call, server: Server): Json {
  const group = call.db.groups.get(server.group_id ?? "");
  return { ...listView(call, server), ...from(call, 71, { server_groups: group ? [group.id] : [] }) };
}

/** Before 2.75 the answer to an update or a rebuild lacks the extended attributes. */
export function writeView(call: Call, server: Server): Json {
  const extended = /^(OS-EXT-|OS-SRV-|os-extended-|security_groups|key_name|config_drive|host_status)/;
  const fields = Object.entries(showView(call, server));
  return Object.fromEntries(fields.filter(([key]) => call.version >= 75 || !extended.test(key)));
}
