import type { Port } from "./rows.ts";

export const ROUTER_INTERFACE = "network:router_interface";
export const DISTRIBUTED_INTERFACE = "network:router_interface_distributed";
export const ROUTER_GATEWAY = "network:router_gateway";
export const FLOATING_IP = "network:floatingip";

export function isRouterInterface({ device_owner }: Pick<Port, "device_owner">): boolean {
  return device_owner === ROUTER_INTERFACE || device_owner === DISTRIBUTED_INTERFACE;
}
