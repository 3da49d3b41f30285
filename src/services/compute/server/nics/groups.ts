import * as v from "valibot";
import type { Cloud } from "../../../../cloud/cloud.ts";
import { unlessHidden } from "../../../../cloud/errors.ts";
import { parseReply } from "../../../../cloud/rest/collection.ts";
import { swap, without } from "../../../../kit/members.ts";
import { part } from "../../../../kit/part.ts";
import { onlyMatch, sample } from "../../../../kit/search.ts";
import { elementsOf, membersOf } from "../../../../schema/meaning.ts";
import type { FinishOp, ReadOp } from "../../../../schema/operations.ts";
import { privateEntry } from "../../../../schema/private-state.ts";
import { isUnknown, NOT_READ } from "../../../../schema/values.ts";
import { securityGroups as neutronGroups, type Port, ports } from "../../../network/api.ts";
import { type Server, servers } from "../../api.ts";
import { portsOf } from "../../server-interfaces.ts";
import { serverAction } from "../activity.ts";
import { hasNeutron } from "./directory.ts";
import { type GroupFields, groupFields, type NicFields, nicFields } from "./fields.ts";
import { isMadeByNova } from "./matching.ts";
import { ownNics } from "./observe.ts";
import { nicEntry } from "./private-state.ts";

const group = v.object({ id: v.string(), name: v.string() });
type Group = v.InferOutput<typeof group>;

/** `stated`: an apply has set the groups. `added`: each `<port>/<group>` that it put on a ready-made port. */
const claimEntry = privateEntry("group claims", v.object({ stated: v.boolean(), added: v.array(v.string()) }));
/** The groups that the last read reported, each with the ports that would lose it if it were dropped. */
const seenEntry = privateEntry("groups", v.array(v.object({ ...group.entries, losers: v.array(v.string()) })));

const isNamedBy = (entry: string, { id, name }: Group): boolean => entry === id || entry === name;
const isFiltered = (port: Port): boolean => port.port_security_enabled !== false;
/** A ready-made port with no group may be meant to have none, so it gets none. */
const takesGroups = (port: Port): boolean => port.security_groups.length > 0;

/** A name means a group of our own project first: an administrator sees every project's `default`. */
export async function groupIds(cloud: Cloud, entries: readonly string[]): Promise<string[]> {
  const { projectId } = await cloud.connection.identity();
  const find = async (name: string): Promise<string> => {
    if (/^[0-9a-f-]{32,36}$/.test(name) && (await cloud.get(neutronGroups, name))) return name;
    const named = await cloud.named(neutronGroups, name, { name }, (row) => row.name === name);
    const own = named.filter((row) => row.tenant_id === projectId);
    return (await onlyMatch("security group", own.length > 0 ? own : named, { name }, sample(cloud, neutronGroups))).id;
  };
  return [...new Set(await Promise.all(entries.map(find)))];
}

/** One write adds and removes, so the port is never without its groups. */
function setGroups(cloud: Cloud, portId: string, change: (port: Port) => string[]): Promise<void> {
  return cloud.modify(ports, portId, (port) => {
    const [last, next] = [port.security_groups, change(port)];
    const same = last.length === next.length && without(next, last).length === 0;
    return same || !isFiltered(port) ? undefined : { security_groups: next };
  });
}

/** Nova gives the port of a NIC that it attaches the default group, whatever the server was made with. */
export async function secureNewPort({ cloud, want }: FinishOp<GroupFields>, portId: string): Promise<void> {
  if (!want.security_groups) return;
  const ids = await groupIds(cloud, want.security_groups);
  await setGroups(cloud, portId, () => ids);
}

/** From a ready-made port, only what this resource put there is ever removed. */
export async function applyGroups({ cloud, id, want, privateState }: FinishOp<GroupFields>): Promise<void> {
  const ids = await groupIds(cloud, want.security_groups ?? []);
  const notes = nicEntry.get(privateState)?.notes;
  const own = (await portsOf(cloud, id)).filter((port) => !notes || port.id in notes);
  const absent = without(
    ids,
    own.flatMap((port) => port.security_groups),
  );
  const added = new Set(claimEntry.get(privateState)?.added);
  for (const port of own) {
    const isMade = isMadeByNova(notes?.[port.id]?.origin);
    const drop = without(port.security_groups, ids).filter((each) => isMade || added.has(`${port.id}/${each}`));
    const add = without(isMade ? ids : takesGroups(port) ? absent : [], port.security_groups);
    if (drop.length + add.length > 0) await setGroups(cloud, port.id, (now) => swap(now.security_groups, drop, add));
    for (const each of drop) added.delete(`${port.id}/${each}`);
    for (const each of isMade ? [] : add) added.add(`${port.id}/${each}`);
    claimEntry.set(privateState, { stated: false, added: [...added] });
  }
  claimEntry.set(privateState, { stated: true, added: [...added] });
}

async function novaGroups(cloud: Cloud, id: string): Promise<Group[]> {
  const { body } = await cloud.call(servers, [id, "os-security-groups"]);
  const row = v.object({ id: v.pipe(v.union([v.string(), v.number()]), v.transform(String)), name: v.string() });
  return parseReply(v.object({ security_groups: v.array(row) }), body, "a server's security groups").security_groups;
}

async function applyThroughNova({ cloud, id, want }: FinishOp<GroupFields>): Promise<void> {
  const present = await novaGroups(cloud, id);
  const wanted = want.security_groups ?? [];
  const missing = wanted.filter((entry) => !present.some((each) => isNamedBy(entry, each)));
  const surplus = present.filter((each) => !wanted.some((entry) => isNamedBy(entry, each)));
  const has = async (entry: string): Promise<boolean> =>
    (await novaGroups(cloud, id)).some((each) => isNamedBy(entry, each));
  await cloud.lock(servers, id, async () => {
    for (const name of missing) await serverAction(cloud, id, { addSecurityGroup: { name } }, () => has(name));
    for (const name of new Set(surplus.map((each) => each.name))) {
      await serverAction(cloud, id, { removeSecurityGroup: { name } }, async () => !(await has(name)));
    }
  });
}

/** Each group as the state has it, by name or id. A new one is given by name, or by id if its name is ambiguous. */
function spell(groups: readonly Group[], known: readonly string[]): string[] {
  const spellings = groups.flatMap((each) => {
    const shared = groups.some(({ id, name }) => id !== each.id && name === each.name);
    const entries = known.filter((entry) => isNamedBy(entry, each));
    return entries.length > 0 ? entries : [shared || !each.name ? each.id : each.name];
  });
  return [...new Set(spellings)];
}

async function readThroughNova(cloud: Cloud, server: Server, known: readonly string[]): Promise<string[]> {
  const names = [...new Set(server.security_groups.map(({ name }) => name))];
  return without(known, names).length === 0 ? names : spell(await novaGroups(cloud, server.id), known);
}

/** Nova tells the name of a group that Neutron hides from the login. */
async function namesOf(cloud: Cloud, server: Server, ids: readonly string[]): Promise<Group[]> {
  const names = await Promise.all(ids.map((id) => cloud.nameOf(neutronGroups, id)));
  const told = names.includes(undefined) ? await unlessHidden(novaGroups(cloud, server.id)) : undefined;
  return ids.map((id, index) => ({ id, name: names[index] ?? told?.find((each) => each.id === id)?.name ?? "" }));
}

async function readGroups(server: Server, op: ReadOp<GroupFields & Pick<NicFields, "network">>): Promise<string[]> {
  const { cloud, privateState } = op;
  const known = op.known.security_groups ?? [];
  const nics = await ownNics(server, op);
  const all = nics.flatMap(({ live }) => live.row ?? []);
  const made = nics.flatMap(({ live, origin }) => (isMadeByNova(origin) && live.row) || []).filter(isFiltered);
  const holders = (among: readonly Port[], id: string): Port[] =>
    among.filter((port) => port.security_groups.includes(id));
  const ids = [...new Set(all.flatMap((port) => port.security_groups))];
  const present = await namesOf(cloud, server, ids);
  const isKnown = (each: Group): boolean => known.some((entry) => isNamedBy(entry, each));
  const placements = (id: string): string[] => holders(all, id).map((port) => `${port.id}/${id}`);

  // Upstream takes a group that the configuration drops off every port, so its state claims them all.
  const claims = claimEntry.get(privateState) ?? {
    stated: false,
    added: present.filter(isKnown).flatMap(({ id }) => placements(id)),
  };
  const losersOf = ({ id }: Group): string[] =>
    holders(all, id)
      .filter((port) => made.includes(port) || claims.added.includes(`${port.id}/${id}`))
      .map((port) => port.id);
  const reported = present.filter(
    (each) =>
      !claims.stated || (isKnown(each) ? holders(made, each.id).length === made.length : losersOf(each).length > 0),
  );
  claimEntry.set(privateState, claims);
  seenEntry.set(
    privateState,
    reported.map((each) => ({ ...each, losers: losersOf(each) })),
  );
  if (!claims.stated || known.length === 0 || made.length > 0 || all.some(takesGroups)) return spell(reported, known);
  const advice = all.some(isFiltered)
    ? "A ready-made port with no groups is left so: give it security_group_ids, or drop security_groups."
    : "Port security is off for all of them, so drop security_groups.";
  op.warn(`security_groups has no effect on the server ${server.id}, since none of its ports takes groups. ${advice}`);
  return known;
}

export const securityGroups = part(servers, {
  fields: groupFields,
  uses: { network: nicFields.network },
  plan(draft) {
    const asked = draft.config.security_groups;
    const seen = seenEntry.get(draft.privateState);
    if (!seen || isUnknown(asked) || !asked || draft.changed("network")) return;
    // Nothing changes if the same groups are named another way, or if a ready-made port's own groups are omitted.
    const entries = asked.filter((entry) => typeof entry === "string");
    const named = entries.map((entry) => seen.filter((each) => isNamedBy(entry, each)));
    const allThere = entries.length === asked.length && named.every((matches) => matches.length === 1);
    // An import can only guess which ports were ready-made. The configuration says so for certain.
    const blocks = nicEntry.get(draft.privateState)?.declared === false ? elementsOf(draft.config.network) : [];
    const given = new Set(blocks.map((each) => membersOf(each).port));
    const dropped = seen.filter((each) => !named.flat().includes(each));
    if (allThere && dropped.every(({ losers }) => losers.every((port) => given.has(port))))
      draft.keep("security_groups");
  },
  async createBody({ cloud, want }) {
    const entries = want.security_groups ?? [];
    if (entries.length === 0) return undefined;
    // On a network without port security, Nova accepts only the name "default", and only as the sole group.
    const byId = entries.join() !== "default" && (await hasNeutron(cloud));
    const names = byId ? await groupIds(cloud, entries) : entries;
    // Nova ignores them for ready-made ports, yet refuses them if the network has no port security.
    const onlyPorts = want.network.length > 0 && want.network.every(({ port }) => port);
    return onlyPorts ? undefined : { security_groups: names.map((name) => ({ name })) };
  },
  async afterCreate(op) {
    claimEntry.set(op.privateState, { stated: false, added: [] });
    if (!op.want.security_groups) return;
    if (await hasNeutron(op.cloud)) await applyGroups(op);
    else if (op.want.security_groups.length === 0) await applyThroughNova(op);
  },
  async update(op) {
    const { cloud, id, prior, privateState } = op;
    if (!(await hasNeutron(cloud))) return applyThroughNova(op);
    // With no refresh since upstream wrote the state, nothing is remembered yet.
    if (!claimEntry.get(privateState))
      await readGroups(await cloud.require(servers, id), { ...op, known: prior, importing: false });
    return applyGroups(op);
  },
  async read(server, op) {
    if (server.status === "BUILD") return { security_groups: NOT_READ };
    const { cloud, known } = op;
    const isThroughNova = !(await hasNeutron(cloud));
    const arePortsHidden = !isThroughNova && (await ownNics(server, op)).some(({ live }) => !live.row);
    // Nova asks Neutron with the same login, so there an empty list proves nothing.
    if (arePortsHidden && server.security_groups.length === 0) return { security_groups: NOT_READ };
    const groups =
      isThroughNova || arePortsHidden
        ? readThroughNova(cloud, server, known.security_groups ?? [])
        : readGroups(server, op);
    return { security_groups: await groups };
  },
});
