// Compares a state with what its project really holds.
import * as v from "valibot";
import type { Row } from "../rig/client.ts";
import { isRouterInterface } from "../rig/contents.ts";
import type { Instance } from "../rig/engine.ts";

type Contents = Record<string, Row[]>;

export interface Census {
  /** In the cloud, but not in the state. */
  orphans: string[];
  /** Made more often than the configuration asks, or held by two resources at once. */
  duplicates: string[];
  /** Routes, groups, tags and attachments that the state records, but the cloud lacks. */
  lostUpdates: string[];
}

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
    ...strings(row.security_groups).map((group) => `group ${group}`),
    ...records(row.routes ?? row.host_routes).map((route) => `route ${route.destination} via ${route.nexthop}`),
    ...records(row.attachments).map((attachment) => `server ${attachment.server_id}`),
    ...(row.port_id ? [`port ${row.port_id}`] : []),
  ].map((update) => `${row.id} ${update}`);
}

/** Undefined for a resource that is an object of its own. */
function sharedUpdates({ type, attributes: own }: Instance): string[] | undefined {
  if (type.endsWith("_route_v2")) {
    return [`${own.router_id ?? own.subnet_id} route ${own.destination_cidr} via ${own.next_hop}`];
  }
  if (type.endsWith("_secgroup_associate_v2")) {
    return strings(own.security_group_ids).map((group) => `${own.port_id} group ${group}`);
  }
  if (type.endsWith("_floatingip_associate_v2")) return [`${own.id} port ${own.port_id}`];
  if (type.endsWith("_volume_attach_v2")) return [`${own.volume_id} server ${own.instance_id}`];
  return undefined;
}

function updatesInState(instance: Instance): string[] {
  const { id, tags } = instance.attributes;
  return sharedUpdates(instance) ?? strings(tags).map((tag) => `${id} tag ${tag}`);
}

/** Each entry past the number of times that it is allowed, numbered so that none equals another. */
export function surplus(entries: string[], allowed: (entry: string) => number): string[] {
  const seen = new Map<string, number>();
  return entries.flatMap((entry) => {
    const count = (seen.get(entry) ?? 0) + 1;
    seen.set(entry, count);
    return count > allowed(entry) ? `${entry} (${count})` : [];
  });
}

/** Names must be unique within a kind. `nameless` says how many of each kind the configuration leaves unnamed. */
export function takeCensus(contents: Contents, state: Instance[], nameless: Record<string, number>): Census {
  const objects = Object.entries(contents).flatMap(([kind, rows]) =>
    rows.filter((row) => isAskedFor(kind, row)).map((row) => ({ kind, row })),
  );
  const ids = state.filter((each) => !sharedUpdates(each)).map(({ attributes }) => String(attributes.id));
  // Neutron itself refuses a second copy of a rule or an interface.
  const copyable = objects.filter(({ kind, row }) => kind !== "security_group_rules" && !isRouterInterface(row));
  const labels = copyable.map(({ kind, row }) => `${kind} ${row.name}`.trim());
  const present = new Set(objects.flatMap(({ row }) => updatesInCloud(row)));
  // A tainted resource claims nothing: the engine knows that its create did not finish.
  const claimed = state.filter(({ tainted }) => !tainted).flatMap(updatesInState);
  return {
    orphans: objects.filter(({ row }) => !ids.includes(row.id)).map(({ kind, row }) => `${kind} ${row.id}`),
    duplicates: [...surplus(labels, (label) => nameless[label] ?? 1), ...surplus(ids, () => 1)],
    lostUpdates: claimed.filter((update) => !present.has(update)),
  };
}
