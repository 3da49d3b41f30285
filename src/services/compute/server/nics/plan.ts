import { isUnconfirmed } from "../../../../schema/imported.ts";
import type { Draft } from "../../../../schema/operations.ts";
import { isUnknown, UNKNOWN, type Unknown } from "../../../../schema/values.ts";
import { ADDRESS_FIELDS, type Block, type NicFields } from "./fields.ts";
import {
  accessAddress,
  type Candidate,
  holds,
  isMadeByNova,
  isVague,
  type NicRequest,
  networkOf,
  pairBlocks,
} from "./matching.ts";
import { nicEntry, storedNics } from "./private-state.ts";

type PendingBlock = { [K in keyof Block]: Block[K] | Unknown };

const NETWORK_TYPES = ["network", "subnet", "port"].map((kind) => `openstack_networking_${kind}_v2`);

const ifKnown = <T>(value: T | Unknown): T | undefined => (isUnknown(value) ? undefined : value);

/** What a block asks for, or `undefined` while what identifies its NIC is unknown. */
function wishOf(block: PendingBlock): NicRequest | undefined {
  const { port, uuid, name, fixed_ip_v4, fixed_ip_v6, access_network } = block;
  const deciding = port ? [port] : [uuid ?? name, fixed_ip_v4, fixed_ip_v6];
  if (deciding.some(isUnknown)) return undefined;
  return {
    port: ifKnown(port),
    uuid: ifKnown(uuid),
    name: ifKnown(name),
    fixed_ip_v4: ifKnown(fixed_ip_v4),
    fixed_ip_v6: ifKnown(fixed_ip_v6),
    access_network: ifKnown(access_network),
  };
}

/** The plan at apply must agree with this one, so no block is paired with a NIC that may belong to an unknown block. */
function pairKnownBlocks(blocks: readonly PendingBlock[], nics: readonly Candidate[]): (Candidate | undefined)[] {
  const wishes = blocks.map(wishOf);
  const paired = pairBlocks(
    wishes.map((wish) => wish ?? {}),
    nics,
  );
  if (!wishes.includes(undefined)) return paired;
  const contested = new Set(nics.filter((nic) => !paired.includes(nic)).map(networkOf));
  return paired.map((nic, index) => {
    const doubtful = nic && isVague(wishes[index] ?? {}) && (contested.has(networkOf(nic)) || nic.origin === "given");
    return doubtful ? undefined : nic;
  });
}

function newBlock(block: PendingBlock): PendingBlock {
  return {
    uuid: block.uuid ?? UNKNOWN,
    name: block.name ?? UNKNOWN,
    port: block.port ?? UNKNOWN,
    fixed_ip_v4: block.fixed_ip_v4 ?? UNKNOWN,
    fixed_ip_v6: block.fixed_ip_v6 ?? UNKNOWN,
    mac: UNKNOWN,
    access_network: block.access_network,
  };
}

/** The state spells an empty value `""`, and so must the plan. */
function keptBlock(asked: PendingBlock, { block, addresses }: Candidate): PendingBlock {
  const address = (wish: PendingBlock["fixed_ip_v4"], last = ""): string | Unknown => {
    if (wish === undefined || isUnknown(wish)) return wish ?? last;
    return holds(addresses, wish) && !holds([last], wish) ? wish : last;
  };
  return {
    uuid: block.uuid ?? "",
    name: block.name ?? "",
    port: block.port ?? "",
    fixed_ip_v4: address(asked.fixed_ip_v4, block.fixed_ip_v4),
    fixed_ip_v6: address(asked.fixed_ip_v6, block.fixed_ip_v6),
    mac: block.mac ?? "",
    access_network: asked.access_network,
  };
}

function accessOf(blocks: readonly PendingBlock[], field: "fixed_ip_v4" | "fixed_ip_v6"): string | Unknown | undefined {
  if (blocks.some((block) => isUnknown(block.access_network))) return UNKNOWN;
  return accessAddress(blocks.map((block) => ({ address: block[field], marked: block.access_network === true })));
}

const listOf = (nics: readonly Candidate[]): string => nics.map(({ block }) => block.port ?? block.mac).join(", ");

const isKnownBlock = (block: PendingBlock | Unknown): block is PendingBlock => !isUnknown(block);

const namesNothing = ({ port, uuid, name }: PendingBlock): boolean => !port && !uuid && !name;

/** A block that names no network or port keeps that of the NIC at its position, as any omitted value does. */
function orNicInPlace(block: PendingBlock, nic: Candidate | undefined): PendingBlock {
  if (!nic || !namesNothing(block)) return block;
  const { port, uuid, name } = nic.block;
  return { ...block, ...(nic.origin === "given" ? { port } : { uuid, name }) };
}

/**
 * The port that Nova made for a NIC blocks the delete of its subnet, and the engine deletes before it updates. No
 * provider can tell whether a plan holds that delete, so a server that gives up such a port is replaced. A block that
 * is merely unknown, in a plan that makes no network, may turn out the same, so that decision waits for the apply.
 */
function replaceIfPortGoes(
  draft: Draft<NicFields>,
  nics: readonly Candidate[],
  blocks: readonly PendingBlock[] | Unknown,
): boolean {
  if (!draft.deletesFirst || draft.config.update_nics_in_place === true) return false;
  const wishes = isUnknown(blocks) ? [] : blocks.map(wishOf);
  const staying = pairBlocks(
    wishes.map((wish) => wish ?? {}),
    nics,
  );
  const [lost, ...alsoLost] = nics.filter((nic) => isMadeByNova(nic.origin) && !staying.includes(nic));
  if (!lost) return false;
  // An unknown ready-made port cannot turn out to be one that Nova made.
  const open = isUnknown(blocks) ? Infinity : blocks.filter((block) => !block.port && !wishOf(block)).length;
  if (alsoLost.length < open && !draft.planCreates(...NETWORK_TYPES)) {
    draft.postpone("network");
    return false;
  }
  draft.replace("network");
  const nic = `the NIC on ${lost.block.name ?? lost.block.uuid}`;
  const advice =
    "To keep the server, give that NIC a block, or set update_nics_in_place = true if its network and subnet outlive this apply";
  draft.warn("network", `may no longer have ${nic} as it is, which replaces the server. ${advice}`);
  return true;
}

/** Pairs the configured blocks with the NICs in the state by their content, and not by their position. */
export function planNics(draft: Draft<NicFields>): void {
  const { prior } = draft;
  const { network: configured } = draft.config;
  const nics = storedNics(prior?.network ?? [], draft.privateState);
  if (isUnknown(configured) || !configured.every(isKnownBlock)) {
    if (!prior) return;
    for (const name of ["network", "access_ip_v4", "access_ip_v6"] as const) draft.set(name, UNKNOWN);
    replaceIfPortGoes(draft, nics, UNKNOWN);
    return;
  }
  const asked = configured.map((block, index) => orNicInPlace(block, nics[index]));
  const nameless = asked.findIndex(namesNothing);
  if (nameless >= 0) {
    draft.refuse("network", `needs uuid, name or port in every block, but block ${nameless + 1} has none`);
    return;
  }
  if (!prior || asked.length === 0) return;

  const paired = pairKnownBlocks(asked, nics);
  const planned = asked.map((block, index) => {
    const nic = paired[index];
    return nic ? keptBlock(block, nic) : newBlock(block);
  });
  const leaving = nics.filter((nic) => !paired.includes(nic));
  const unmanaged = leaving.filter(({ origin }) => origin === "found");

  // After an import the state lists every NIC. A configuration that states the first few as they are changes nothing.
  const isAdopting = nics.some(({ origin }) => origin === "found");
  const mayOmit = isUnconfirmed(draft.privateState, "network");
  const inPlace =
    (mayOmit || unmanaged.length === leaving.length) && paired.every((nic, index) => nic && nic === nics[index]);
  const whole = [...planned, ...leaving.map(({ block }) => block)];
  const sameAddresses = ADDRESS_FIELDS.every(
    ({ field }) =>
      accessOf(whole, field) === accessOf(prior.network, field) &&
      planned.every((block, index) => block[field] === (prior.network[index]?.[field] ?? "")),
  );
  if ((isAdopting || mayOmit) && inPlace && sameAddresses) {
    draft.keep("network");
    return;
  }

  draft.set("network", planned);
  if (!draft.changed("network")) return;
  const isReplaced = replaceIfPortGoes(draft, nics, asked);
  if (nicEntry.get(draft.privateState)?.declared === false && !isAdopting && !isReplaced) {
    // No apply has stated the blocks yet, as after an import.
    const isAsSeen = ({ block }: Candidate, index: number): boolean =>
      ADDRESS_FIELDS.every(({ field }) => planned[index]?.[field] === (block[field] ?? ""));
    if (leaving.length === 0 && paired.every((nic, index) => nic && isAsSeen(nic, index))) draft.recordOnly("network");
    if (leaving.length > 0 && asked.every(wishOf)) {
      const advice = "To keep a NIC, give it a block, or add network to ignore_changes";
      draft.warn("network", `has no block for ${listOf(leaving)}, so this apply detaches that. ${advice}`);
    }
  }
  for (const { field, access } of ADDRESS_FIELDS) {
    const fallback = accessOf(prior.network, field) ? UNKNOWN : (prior[access] ?? "");
    draft.set(access, accessOf(planned, field) ?? fallback);
  }
  if (unmanaged.length > 0 && asked.every(wishOf)) {
    draft.warn(
      "network",
      `has no block for ${listOf(unmanaged)}. This resource did not attach that, so it stays on the server`,
    );
  }
}
