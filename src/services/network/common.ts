import type { Cloud } from "../../cloud/cloud.ts";
import type { Query } from "../../cloud/connection.ts";
import { ApiError } from "../../cloud/errors.ts";
import { abridge, describeRow } from "../../kit/search.ts";
import { lowerCase } from "../../kit/text-fields.ts";
import { ref, string } from "../../schema/field.ts";
import type { State } from "../../schema/inferred.ts";
import { extension, type Port, ports, qosPolicies } from "./api.ts";

export const name = string("Its name.");
export const description = string("A note on what it is for.");
export const tenantId = string("The project that owns it. Only an administrator can name another.").auto().forceNew();
export const qosPolicyId = ref(qosPolicies, "The QoS policy that applies to it.").auto().needs(extension("qos"));
export const neutronTimeouts = { create: "10m", delete: "10m" };

export const dnsDomain = string("The DNS domain, with a final dot.")
  .canonical(lowerCase)
  .check((text) => (text.endsWith(".") ? undefined : "must end with a dot"))
  .needs(extension("dns-integration"))
  .auto();

export const sorting = {
  sort_key: string("The API key to sort by, such as `name`.").providerOnly(),
  sort_direction: string("The direction of the sort.").canonical(lowerCase).oneOfAnyCase("asc", "desc").providerOnly(),
};

/** Neutron refuses a key without a direction, and the reverse. */
export function sortQuery({ sort_key, sort_direction }: State<typeof sorting>): Query {
  if (!sort_key && !sort_direction) return {};
  return { sort_key: sort_key ?? "id", sort_dir: sort_direction?.toLowerCase() ?? "asc" };
}

/** The engine deletes before it updates, so a server's update in the same apply comes too late. */
const FREEING_A_NIC = "take this NIC off the server in an earlier apply, or replace the server with -replace";

/** Neutron deletes these ports itself. `distributed` is OVN's metadata port. */
const GOES_WITH_ITS_NETWORK = /^network:(dhcp|distributed|floatingip_agent_gateway)$/;

/** The ports that stand in the way of a delete, with their owners. */
export async function blockingPorts(cloud: Cloud, query: Query, blocks: (port: Port) => boolean): Promise<string[]> {
  const found = (await cloud.list(ports, query)).filter(
    (port) => !GOES_WITH_ITS_NETWORK.test(port.device_owner ?? "") && blocks(port),
  );
  const owner = (port: Port): string => [port.device_owner, port.device_id].filter(Boolean).join(" ") || "no device";
  const advice = (port: Port): string => (port.device_owner?.startsWith("compute:") ? ` (${FREEING_A_NIC})` : "");
  return abridge(found.map((port) => `port ${describeRow(port)}, owned by ${owner(port)}${advice(port)}`));
}

const EXHAUSTED = ["IpAddressGenerationFailure", "ExternalIpAddressExhausted", "SubnetNotFound"];

/** Tries each subnet in turn until one has an address to give. With none, it leaves the choice to the cloud. */
export async function onFirstFreeSubnet<T>(
  [subnetId, ...rest]: readonly string[],
  attempt: (subnetId: string | undefined) => Promise<T>,
): Promise<T> {
  try {
    return await attempt(subnetId);
  } catch (error) {
    if (rest.length === 0 || !(error instanceof ApiError && EXHAUSTED.includes(error.type ?? ""))) throw error;
    return onFirstFreeSubnet(rest, attempt);
  }
}
