import type { Cloud } from "../../cloud/cloud.ts";
import type { ApiError } from "../../cloud/errors.ts";
import { unlessGone } from "../../cloud/errors.ts";
import { floatingIps } from "./api.ts";

/** How long a router interface that is being made in the same apply may take. */
const ROUTING_WAIT_MS = 30_000;

export const isUnrouted = ({ type }: ApiError): boolean => type === "ExternalGatewayForFloatingIPNotFound";

/** Repeats a binding that is refused only because no router joins the port to the external network yet. */
export function onceRouted<T>(cloud: Cloud, bind: () => Promise<T>): Promise<T> {
  return cloud.deadline.retry(isUnrouted, bind, ROUTING_WAIT_MS);
}

export function bindFloatingIp(cloud: Cloud, id: string, portId: string, fixedIp: string | undefined): Promise<void> {
  return onceRouted(cloud, () => cloud.update(floatingIps, id, { port_id: portId, fixed_ip_address: fixedIp }));
}

/** A floating IP that has moved to another port stays there. */
export async function unbindFloatingIp(cloud: Cloud, id: string, portId: string): Promise<void> {
  await unlessGone(cloud.modify(floatingIps, id, (row) => (row.port_id === portId ? { port_id: null } : undefined)));
}

/** Either kind of association takes a floating IP over from the other. */
export const associationOf = (address: string): string => `the association of ${address}`;
