import type { Cloud } from "../../../../cloud/cloud.ts";
import { ApiError, CloudError } from "../../../../cloud/errors.ts";
import type { Body } from "../../../../cloud/rest/collection.ts";
import { under } from "../../../../cloud/rest/collection.ts";
import { ipVersionOf } from "../../../../kit/addresses.ts";
import type { CreateOp, DeleteOp, FinishOp, UpdateOp } from "../../../../schema/operations.ts";
import { ports } from "../../../network/api.ts";
import { serverInterfaces, servers } from "../../api.ts";
import { attachInterface, detachInterface } from "../../server-interfaces.ts";
import { hasNeutron, type LiveNic, nicsOf, resolve } from "./directory.ts";
import type { GroupFields, NicFields } from "./fields.ts";
import { secureNewPort } from "./groups.ts";
import {
  type Candidate,
  holds,
  keyOf,
  locateBlocks,
  type NicRequest,
  originOf,
  pairBlocks,
  pinsOf,
} from "./matching.ts";
import { follow, type Tracked, track } from "./observe.ts";
import { remember, storedNics } from "./private-state.ts";

type Change = UpdateOp<NicFields & GroupFields>;

const liveNics = async (cloud: Cloud, id: string): Promise<LiveNic[]> =>
  nicsOf(cloud, await cloud.require(servers, id));

const resolveAll = (cloud: Cloud, wishes: readonly NicRequest[]): Promise<NicRequest[]> =>
  Promise.all(wishes.map((wish) => resolve(cloud, wish)));

export async function requestNics({ cloud, want, record }: CreateOp<NicFields>): Promise<Body | undefined> {
  if (want.network_mode) return { networks: want.network_mode.toLowerCase() };
  if (want.network.length === 0) return undefined;
  const wishes = await resolveAll(cloud, want.network);
  record({ network: wishes });
  return {
    networks: wishes.map((wish) => (wish.port ? { port: wish.port } : { uuid: wish.uuid, fixed_ip: pinsOf(wish)[0] })),
  };
}

/** Nova takes one address for a NIC, so any other is set on the port. It replaces the block's last of that family. */
async function pinAddresses(cloud: Cloud, nic: Tracked, wish: NicRequest): Promise<Tracked> {
  const { port } = nic.live;
  const missing = pinsOf(wish).filter((address) => !holds(nic.addresses, address));
  if (!port || missing.length === 0) return nic;
  const replaced = pinsOf(nic.block).filter((last) => missing.some((next) => ipVersionOf(next) === ipVersionOf(last)));
  await cloud.retryConflict(() =>
    cloud.modify(ports, port, ({ fixed_ips }) => ({
      fixed_ips: [
        ...fixed_ips.filter((ip) => !holds([...replaced, ...missing], ip.ip_address)),
        ...missing.map((ip_address) => ({ ip_address })),
      ],
    })),
  );
  const addresses = (await cloud.require(ports, port)).fixed_ips.map((ip) => ip.ip_address);
  return track({ ...nic.live, addresses }, wish, "pinned", nic.names);
}

function save({ privateState, record }: FinishOp<NicFields>, nics: readonly Candidate[], declared: boolean): void {
  remember(privateState, nics, declared);
  record({ network: nics.map(({ block }) => block) });
}

/** Ties each block to its port while the server has no NIC but those that it was made with. */
export async function bindNics(op: FinishOp<NicFields>): Promise<void> {
  const { cloud, id, want } = op;
  const live = await liveNics(cloud, id);
  for (const { port } of live) if (port) cloud.expect(port);
  const declared = want.network.length > 0;
  const wishes = await Promise.all(
    // Without Neutron, the name is all that ties a network to an address.
    want.network.map(async (wish) =>
      (await hasNeutron(cloud)) && (wish.port || wish.uuid) ? wish : resolve(cloud, wish),
    ),
  );
  const located = locateBlocks(wishes, live);
  const nics = declared ? [] : live.map((nic) => track(nic, {}, "made"));
  for (const [index, wish] of wishes.entries()) {
    const nic = located[index];
    if (!nic) throw new CloudError(`The server has no NIC for network block ${index + 1}.`);
    nics.push(await pinAddresses(cloud, track(nic, wish, originOf(wish)), wish));
  }
  save(op, nics, declared);
}

async function detach({ cloud, id }: Change, { live }: Tracked): Promise<void> {
  const isIt = (nic: { mac_addr?: string | null; fixed_ips: { ip_address: string }[] }): boolean =>
    live.mac ? nic.mac_addr === live.mac : nic.fixed_ips.some((ip) => holds(live.addresses, ip.ip_address));
  const port = live.port ?? (await cloud.list(under(serverInterfaces, id))).find(isIt)?.id;
  if (port) await detachInterface(cloud, id, port);
}

async function attach({ cloud, id }: Change, wish: NicRequest): Promise<Tracked> {
  const port = await cloud.retryConflict(() =>
    attachInterface(cloud, id, { port: wish.port, network: wish.uuid, address: pinsOf(wish)[0] }),
  );
  const { net_id, mac_addr, fixed_ips } = await cloud.require(under(serverInterfaces, id), port);
  const addresses = fixed_ips.map((ip) => ip.ip_address);
  const nic = { port: (await hasNeutron(cloud)) ? port : undefined, uuid: net_id, name: wish.name, addresses };
  return track({ ...nic, mac: mac_addr ?? undefined }, wish, originOf(wish));
}

/** Attaches and detaches until the server has a NIC for each block. The state is recorded after each step. */
export async function changeNics(op: Change): Promise<void> {
  const { cloud, id, want, prior, privateState } = op;
  const before = follow(storedNics(prior.network, privateState), await liveNics(cloud, id));
  const isOurs = ({ origin }: Tracked): boolean => origin !== "found";
  const planned = pairBlocks(want.network, before);
  // Everything is resolved before the first write, so a misspelt name costs no NIC.
  const wishes = await Promise.all(want.network.map((wish, index) => (planned[index] ? wish : resolve(cloud, wish))));

  const leaving = new Set(before.filter((nic) => !planned.includes(nic)));
  const kept = wishes.map((wish, index) => {
    // A network under a new name, or another address on the same network, needs no new NIC.
    const serves = (nic: Tracked): boolean =>
      pairBlocks([wish], [nic])[0] !== undefined ||
      (!wish.port && wish.uuid === nic.live.uuid && isOurs(nic) && nic.origin !== "given" && Boolean(nic.live.port));
    const nic = before.find((each) => each === planned[index]) ?? [...leaving].find(serves);
    if (nic) leaving.delete(nic);
    return nic;
  });

  const current = new Map(before.map((nic) => [keyOf(nic.block), nic]));
  const keep = (nic: Tracked): Tracked => {
    save(op, [...current.set(keyOf(nic.block), nic).values()], true);
    return nic;
  };
  const release = async (nics: readonly Tracked[]): Promise<void> => {
    for (const nic of nics.filter(isOurs)) {
      await detach(op, nic);
      leaving.delete(nic);
      current.delete(keyOf(nic.block));
      save(op, [...current.values()], true);
    }
  };

  // A detach deletes a port that Nova made, so such a NIC is detached last, unless a new NIC needs its address.
  const pins = wishes.flatMap(pinsOf);
  await release([...leaving].filter((nic) => nic.origin === "given" || pins.some((pin) => holds(nic.addresses, pin))));
  const after: Tracked[] = [];
  for (const [index, wish] of wishes.entries()) {
    const old = kept[index];
    const nic = old ?? keep(await attach(op, wish));
    if (!old && !wish.port && nic.live.port) await secureNewPort(op, nic.live.port);
    // A block that the plan paired with a NIC holds the addresses last read. The user did not ask for those.
    const { live, origin, names } = planned[index] || wish.port ? nic : await pinAddresses(cloud, nic, wish);
    after.push(track(live, wish, origin === "found" ? "made" : origin, names));
  }
  await release([...leaving]);
  save(op, after, true);
}

/** Frees the ready-made ports before a delete, for clouds that would delete them with the server. */
export async function detachPorts({
  cloud,
  id,
  prior,
  privateState,
  warn,
}: DeleteOp<Pick<NicFields, "network">>): Promise<void> {
  for (const { block, origin } of storedNics(prior.network, privateState)) {
    if (origin !== "given" || !block.port) continue;
    try {
      await detachInterface(cloud, id, block.port);
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409 && error.detail.includes("vm_state"))) throw error;
      warn(`The port ${block.port} was not detached before the server was deleted. ${error.message}`);
    }
  }
}
