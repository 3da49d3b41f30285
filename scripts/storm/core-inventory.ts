// The networks, servers, volumes and load balancers of a project, ready to compare with its states.
import * as v from "valibot";
import type { Row } from "../rig/client.ts";
import { isListed, isRouterInterface } from "../rig/contents.ts";
import type { Instance } from "../rig/engine.ts";
import { shortType } from "../rig/places.ts";
import type { CloudObject, Inventory } from "./compare.ts";

const strings = (value: unknown): string[] => v.parse(v.nullish(v.array(v.string()), []), value);
const records = (value: unknown): Record<string, unknown>[] =>
  v.parse(v.nullish(v.array(v.looseObject({})), []), value);

/** Leaves out what services make for themselves: their own ports, and a new group's egress rules. */
function isAskedFor(kind: string, row: Row): boolean {
  if (kind === "security_group_rules") return row.direction === "ingress";
  if (kind !== "ports" || isRouterInterface(row)) return true;
  return row.device_owner === "" || (String(row.device_owner).startsWith("compute:") && row.name !== "");
}

function updatesInCloud(row: Row): string[] {
  return [
    ...strings(row.tags).map((tag) => `tag ${tag}`),
    ...strings(row.mac_address ? row.security_groups : []).map((group) => `group ${group}`),
    ...records(row.routes ?? row.host_routes).map((route) => `route ${route.destination} via ${route.nexthop}`),
    ...records(row.attachments).map((attachment) => `server ${attachment.server_id}`),
    ...(row.port_id ? [`port ${row.port_id}`] : []),
  ].map((update) => `${row.id} ${update}`);
}

/** What a resource that is no object of its own adds to another. */
function sharedUpdates({ type, attributes: own }: Instance): string[] {
  if (type.endsWith("_route_v2")) {
    return [`${own.router_id ?? own.subnet_id} route ${own.destination_cidr} via ${own.next_hop}`];
  }
  if (type.endsWith("_secgroup_associate_v2")) {
    return strings(own.security_group_ids).map((group) => `${own.port_id} group ${group}`);
  }
  if (type.endsWith("_floatingip_associate_v2")) return [`${own.id} port ${own.port_id}`];
  if (type.endsWith("_volume_attach_v2")) return [`${own.volume_id} server ${own.instance_id}`];
  return [];
}

function updatesInState(instance: Instance): string[] {
  const { id, tags } = instance.attributes;
  if (!isListed(shortType(instance.type))) return sharedUpdates(instance);
  return strings(tags).map((tag) => `${id} tag ${tag}`);
}

/** `allowed` says how many objects the configurations give a label: the kind, and the name if there is one. */
export function coreInventory(contents: Record<string, Row[]>, allowed: (label: string) => number): Inventory {
  function toObject(kind: string, row: Row): CloudObject {
    const label = `${kind} ${row.name}`.trim();
    // Neutron itself refuses a second copy of a rule or an interface.
    const copyable = kind !== "security_group_rules" && !isRouterInterface(row);
    return {
      key: row.id,
      title: `${kind} ${row.id}`,
      implicit: !isAskedFor(kind, row),
      copies: copyable ? { label, allowed: allowed(label) } : undefined,
      fields: row,
    };
  }
  return {
    objects: Object.entries(contents).flatMap(([kind, rows]) => rows.map((row) => toObject(kind, row))),
    updates: Object.values(contents).flat().flatMap(updatesInCloud),
    keysOf: (instance) => (isListed(shortType(instance.type)) ? [String(instance.attributes.id)] : []),
    updatesOf: updatesInState,
  };
}
