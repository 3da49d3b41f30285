import type { Seen } from "../../../../schema/inferred.ts";
import type { ReadOp } from "../../../../schema/operations.ts";
import type { Server } from "../../api.ts";
import { hasNeutron, type LiveNic, nicsOf } from "./directory.ts";
import type { Block, NicFields } from "./fields.ts";
import { accessAddress, type Candidate, describe, locateBlocks, type NicRequest, type Origin } from "./matching.ts";
import { nicEntry, remember, storedNics } from "./private-state.ts";

export interface Tracked extends Candidate {
  readonly live: LiveNic;
}

export function track(live: LiveNic, had: NicRequest, origin: Origin, formerNames: readonly string[] = []): Tracked {
  const block = describe(live, had);
  const names = [...new Set([...formerNames, ...(block.name ? [block.name] : [])])];
  return { live, block, origin, names, addresses: live.addresses };
}

/** The NICs of the state as they are now, without those that are gone. */
export function follow(nics: readonly Candidate[], live: readonly LiveNic[]): Tracked[] {
  const located = locateBlocks(
    nics.map(({ block }) => block),
    live,
  );
  return nics.flatMap(({ block, origin, names }, index) => {
    const nic = located[index];
    return nic ? [track(nic, block, origin, names)] : [];
  });
}

/** Nova gives its own ports no name, and makes them after the server. */
function guessOrigin({ row }: LiveNic, { created }: Server): Origin {
  return row && (row.name || Date.parse(String(row.created_at)) < Date.parse(created ?? "")) ? "given" : "made";
}

type Reading = Pick<ReadOp<NicFields>, "cloud" | "privateState" | "importing" | "warn"> & {
  readonly known: { readonly network: Block[] };
};

async function observe(server: Server, op: Reading): Promise<Tracked[]> {
  const { cloud, privateState, known, importing } = op;
  const live = await nicsOf(cloud, server);
  if (live.some(({ row }) => !row) && (await hasNeutron(cloud))) {
    op.warn(
      `Neutron does not show this login the ports of the server ${server.id}, so its NICs are as Nova lists them.`,
    );
  }
  const declared = nicEntry.get(privateState)?.declared ?? known.network.length > 0;
  const nics =
    declared || known.network.length > 0
      ? follow(storedNics(known.network, privateState), live)
      : live.map((nic) => track(nic, {}, importing ? guessOrigin(nic, server) : "found"));
  if (server.status !== "BUILD") remember(privateState, nics, declared);
  return nics;
}

const observations = new WeakMap<Reading, Promise<Tracked[]>>();

/** The NICs that belong to the resource. The parts of one read share the answer. */
export function ownNics(server: Server, op: Reading): Promise<Tracked[]> {
  const nics = observations.get(op) ?? observe(server, op);
  observations.set(op, nics);
  return nics;
}

export function report(
  server: Server,
  network: readonly Block[],
): Omit<Seen<NicFields>, "network_mode" | "update_nics_in_place"> {
  const access = (field: "fixed_ip_v4" | "fixed_ip_v6"): string | undefined =>
    accessAddress(network.map((block) => ({ address: block[field], marked: block.access_network })));
  return {
    network,
    access_ip_v4: access("fixed_ip_v4") ?? server.accessIPv4,
    access_ip_v6: access("fixed_ip_v6") ?? server.accessIPv6,
  };
}
