// Matches `network` blocks to a server's NICs. Nothing here reaches the cloud.
import { canonicalAddress, canonicalMac, ipVersionOf } from "../../../../kit/addresses.ts";
import type { Block } from "./fields.ts";

/**
 * How a NIC came into the state. Nova `made` it for a block, or made it at a `pinned` address; its port was `given`;
 * or it was `found` on the server, so somebody else may have attached it.
 */
export const ORIGINS = ["made", "pinned", "given", "found"] as const;
export type Origin = (typeof ORIGINS)[number];

/** Nova made its port, and deletes it with the NIC. */
export const isMadeByNova = (origin: Origin | undefined): boolean => origin === "made" || origin === "pinned";

/** A NIC as the cloud shows it. Without Neutron it has no port, and may have no network id. */
export interface Nic {
  readonly port: string | undefined;
  readonly uuid: string | undefined;
  readonly name: string | undefined;
  readonly mac: string | undefined;
  readonly addresses: readonly string[];
}

/** A NIC in the state. */
export interface Candidate {
  readonly block: Block;
  readonly origin: Origin;
  readonly names: readonly string[];
  readonly addresses: readonly string[];
}

export type NicRequest = Partial<Block>;

/** Early upstream releases stored IPv6 addresses in brackets. */
const unbracketed = (address: string): string => address.replace(/^\[(.*)\]$/, "$1");
const bare = (address: string): string => canonicalAddress(unbracketed(address));

export function holds(addresses: readonly string[], address: string): boolean {
  return addresses.some((each) => bare(each) === bare(address));
}

export function pinsOf({ fixed_ip_v4, fixed_ip_v6 }: NicRequest): string[] {
  return [fixed_ip_v4, fixed_ip_v6].filter((address) => address !== undefined);
}

/** A NIC's identity: its port, or what stands in for that without Neutron. */
export function keyOf(block: NicRequest): string {
  return block.port ?? block.mac ?? `${block.uuid ?? block.name}/${pinsOf(block)[0]}`;
}

export function originOf(wish: NicRequest): Origin {
  return wish.port ? "given" : pinsOf(wish).length > 0 ? "pinned" : "made";
}

function fits(wish: NicRequest, { block, names, addresses }: Candidate): boolean {
  if (wish.port) return wish.port === block.port;
  if (wish.mac) return wish.mac === block.mac;
  const named = wish.name !== undefined && names.includes(wish.name);
  const onNetwork = wish.uuid && block.uuid ? wish.uuid === block.uuid : named;
  return onNetwork && pinsOf(wish).every((address) => holds(addresses, address));
}

/** Whether any NIC on its network would do. */
export const isVague = (wish: NicRequest): boolean => !wish.port && !wish.mac && pinsOf(wish).length === 0;

const exactness = (wish: NicRequest): number => (wish.port || wish.mac ? 3 : !isVague(wish) ? 2 : wish.uuid ? 1 : 0);

export const networkOf = ({ block }: Candidate): string | undefined => block.uuid ?? block.name;

/**
 * For each configured block, the NIC that it already has. No NIC is used twice. If several NICs fit, a block prefers
 * one that was not made for a more specific block. Identical blocks keep the order of their NICs.
 */
export function pairBlocks(wishes: readonly NicRequest[], nics: readonly Candidate[]): (Candidate | undefined)[] {
  if (wishes.length === nics.length && nics.every((nic, index) => fits(wishes[index] ?? {}, nic))) return [...nics];
  const taken = new Map<number, Candidate>();
  const position = (nic: Candidate): number => nics.indexOf(nic);
  const queue = wishes
    .map((wish, index) => ({ wish, index, options: nics.filter((nic) => fits(wish, nic)) }))
    .sort((a, b) => exactness(b.wish) - exactness(a.wish) || a.options.length - b.options.length);
  for (const { wish, index, options } of queue) {
    const crossings = (nic: Candidate): number =>
      [...taken].filter(([other, its]) => other < index !== position(its) < position(nic)).length;
    const misfit = ({ block }: Candidate): number => Number(block.access_network !== Boolean(wish.access_network));
    const used = new Set(taken.values());
    const [best] = options
      .filter((nic) => !used.has(nic))
      .sort(
        (a, b) =>
          ORIGINS.indexOf(a.origin) - ORIGINS.indexOf(b.origin) || misfit(a) - misfit(b) || crossings(a) - crossings(b),
      );
    if (best) taken.set(index, best);
  }
  const vague = new Set([...taken].filter(([index]) => isVague(wishes[index] ?? {})).map(([, nic]) => nic));
  const inOrder = nics.filter((nic) => vague.has(nic));
  return wishes.map((_, index) => {
    const nic = taken.get(index);
    if (!nic || !vague.has(nic)) return nic;
    const first = inOrder.findIndex((other) => networkOf(other) === networkOf(nic));
    return inOrder.splice(first, 1)[0];
  });
}

const sameMac = (one: string | undefined, other: string | undefined): boolean =>
  one !== undefined && other !== undefined && canonicalMac(one) === canonicalMac(other);

/** For each block in the state, its NIC on the server. A block whose NIC is gone is never matched to another NIC. */
export function locateBlocks<N extends Nic>(blocks: readonly NicRequest[], nics: readonly N[]): (N | undefined)[] {
  const onNetwork = (block: NicRequest, nic: N): boolean =>
    block.uuid && nic.uuid ? block.uuid === nic.uuid : block.name === undefined || block.name === nic.name;
  const anonymous = (block: NicRequest, nic: N): boolean => !(block.mac && nic.mac) && onNetwork(block, nic);
  const tests: ((block: NicRequest, nic: N) => boolean)[] = [
    (block, nic) => block.port !== undefined && block.port === nic.port,
    (block, nic) => sameMac(block.mac, nic.mac),
    // Upstream can swap the MACs of two blocks on one network.
    (block, nic) =>
      onNetwork(block, nic) && blocks.some(({ port, mac }) => port && port !== nic.port && sameMac(mac, nic.mac)),
    (block, nic) => anonymous(block, nic) && pinsOf(block).some((address) => holds(nic.addresses, address)),
    (block, nic) => isVague(block) && nic.uuid !== undefined && block.uuid === nic.uuid,
    (block, nic) => isVague(block) && onNetwork(block, nic),
  ];
  const free = new Set(nics);
  const located: (N | undefined)[] = blocks.map(() => undefined);
  for (const test of tests) {
    for (const [index, block] of blocks.entries()) {
      const possible = (nic: N): boolean => !(block.port && nic.port) || block.port === nic.port;
      const nic = located[index] ?? [...free].find((each) => possible(each) && test(block, each));
      located[index] = nic;
      if (nic) free.delete(nic);
    }
  }
  return located;
}

/** A NIC as its block reports it. Of several addresses, the one that the block had stays. */
export function describe(nic: Nic, had: NicRequest): Block {
  const address = (version: 4 | 6, last: string | undefined): string | undefined => {
    const family = nic.addresses.filter((each) => ipVersionOf(each) === version);
    return last !== undefined && holds(family, last) ? unbracketed(last) : family[0];
  };
  return {
    uuid: nic.uuid ?? had.uuid,
    name: nic.name ?? had.name,
    port: nic.port ?? had.port,
    mac: nic.mac,
    fixed_ip_v4: address(4, had.fixed_ip_v4),
    fixed_ip_v6: address(6, had.fixed_ip_v6),
    access_network: had.access_network ?? false,
  };
}

/** The address of the last block that is marked, else of the first that has one. */
export function accessAddress<A>(blocks: readonly { address: A | undefined; marked: boolean }[]): A | undefined {
  const addressed = blocks.filter(({ address }) => address);
  return (addressed.findLast(({ marked }) => marked) ?? addressed[0])?.address;
}
