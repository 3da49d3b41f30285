import type { Cloud } from "../../cloud/cloud.ts";
import { ApiError, ConflictError, unlessFailed, unlessGone } from "../../cloud/errors.ts";
import { untilCarriedOut } from "../../cloud/rest/background.ts";
import { under } from "../../cloud/rest/collection.ts";
import { type Port, ports } from "../network/api.ts";
import { DETACH_TRIES, isServerBusy, serverInterfaces, servers } from "./api.ts";
import { whereToLook } from "./server/events.ts";

/** How long a subnet that is made, or a port that is freed, in the same apply may take. */
const NEIGHBOUR_WAIT_MS = 30_000;

/** A ready-made port, or else a network on which Nova makes one. */
interface InterfaceRequest {
  readonly port: string | undefined;
  readonly network: string | undefined;
  readonly address: string | undefined;
}

const lacksSubnet = ({ status, detail }: ApiError): boolean => status === 400 && /requires a subnet/i.test(detail);
const isPortInUse = ({ status, detail }: ApiError): boolean => status === 409 && /is still in use/i.test(detail);

export async function portsOf(cloud: Cloud, serverId: string): Promise<Port[]> {
  return (await cloud.list(ports, { device_id: serverId })).filter((port) => port.device_id === serverId);
}

/** Nova's refusal of a port that is in use does not say by what. */
export async function explainPortInUse(cloud: Cloud, error: unknown, portIds: readonly string[]): Promise<never> {
  if (!(error instanceof ApiError && isPortInUse(error))) throw error;
  const id = portIds.find((each) => error.detail.includes(each));
  const port = id ? await unlessFailed(cloud.fetch(ports, id)) : undefined;
  if (!port?.device_id) throw error;
  const isServer = port.device_owner?.startsWith("compute:");
  const advice = isServer
    ? " A port serves one server at a time. If that server is being replaced, turn off create_before_destroy for it " +
      "and for what depends on it, or replace the port too. Otherwise detach the port first."
    : "";
  const holder = `${isServer ? "the server" : port.device_owner} ${port.device_id}`;
  throw new ConflictError(`${error.message}\nThe port ${id} is held by ${holder}.${advice}`);
}

/** Repeats a request that is refused only because a network has no subnet yet. */
export function onceNetworkHasSubnet<T>(cloud: Cloud, create: () => Promise<T>): Promise<T> {
  return cloud.deadline.retry(lacksSubnet, create, cloud.connection.scaled(NEIGHBOUR_WAIT_MS));
}

/** Gives the port's id. Nova answers once the NIC is attached. */
export function attachInterface(cloud: Cloud, serverId: string, request: InterfaceRequest): Promise<string> {
  const { port, network, address } = request;
  const interfaces = under(serverInterfaces, serverId);
  const body = port
    ? { port_id: port }
    : { net_id: network, fixed_ips: address ? [{ ip_address: address }] : undefined };
  const attempt = async (): Promise<string> => (await cloud.create(interfaces, body)).id;
  // The lock is given up between attempts, since the same apply may need it to free the port.
  return cloud.deadline
    .retry(
      (error) => lacksSubnet(error) || isPortInUse(error),
      () => cloud.lock(servers, serverId, () => cloud.deadline.retry(isServerBusy, attempt)),
      cloud.connection.scaled(NEIGHBOUR_WAIT_MS),
    )
    .catch((error: unknown) => explainPortInUse(cloud, error, port ? [port] : []));
}

/** Nova deletes a port that it made, and frees any other. A port that has left this server is not touched. */
export function detachInterface(cloud: Cloud, serverId: string, portId: string): Promise<void> {
  const interfaces = under(serverInterfaces, serverId);
  const isAttached = async (): Promise<boolean | undefined> =>
    (await unlessGone(cloud.list(interfaces)))?.some(({ id }) => id === portId);
  const goal = `the port ${portId} to leave the server ${serverId}`;
  return cloud.lock(servers, serverId, async () => {
    if (!(await isAttached())) return;
    await untilCarriedOut(cloud, {
      send: () => cloud.deadline.retry(isServerBusy, () => cloud.delete(interfaces, portId)),
      wait: (judge) => cloud.deadline.until(goal, async () => judge((await isAttached()) ? "unknown" : "done")),
      tries: DETACH_TRIES,
      failure: async () =>
        `The server ${serverId} did not release the port ${portId}, although Nova accepted ${DETACH_TRIES} ` +
        `requests. ${await whereToLook(cloud, serverId)}`,
    });
  });
}
