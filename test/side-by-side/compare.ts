// Finds every way in which two recordings of one step differ.

import { block } from "../../src/schema/field.ts";
import { dataSources, resources } from "../../src/services/index.ts";
import { unlike } from "../compat/unlike.ts";
import type { Json } from "../support/http.ts";
import { maskFor, sharedIds } from "./mask.ts";
import type { Observed, Planned, Recording } from "./recording.ts";

/** "there" is our plan on the peer's state, and "back" is the peer's plan on ours. */
type Aspect = "outcome" | "action" | "state" | "cloud" | "there" | "back";

export interface Difference {
  /** Such as `state networking_port_v2.binding.profile`. */
  what: string;
  /** Such as `a port, step 2, subject`. */
  where: string;
  /** Whether the peer updated the resource in this step. */
  updated: boolean;
  /** For a plan, the attribute's value before and after. */
  values: [peer: Json, ours: Json];
}

type Note = (aspect: Aspect, address: string, path: string, peer: Json, ours: Json) => void;

/** Counters and serial numbers of the cloud's own, and the ids that are hashes of other ids. */
const VOLATILE = [
  /^cloud .*\.(revision_number|standard_attr_id|OS-EXT-SRV-ATTR:(instance_name|reservation_id))$/,
  /^cloud (compute_keypair_v2|containerinfra_nodegroup_v1)\.id$/,
  /^state data\.\w+_ids_v[23]\.id$/,
  /^(state|cloud) (data\.)?(compute_aggregate_v2\.id|dns_zone_v2\.serial|dns_transfer_\w+\.key)$/,
  /^state (data\.)?networking_subnetpool_v2\.revision_number$/,
  /^cloud objectstorage_\w+\.x-timestamp$/,
  // Swift counts late, and for everybody in the project.
  /^(state|cloud) objectstorage_account_v1\.[\w.-]*(count|bytes.used)$/i,
  // The agent reports a moment after the write.
  /^cloud vpnaas_(service|site_connection)_v2\.status$/,
  // The volume types of others come and go.
  /^state data\.blockstorage_quotaset_v3\.volume_type_quota\.(?!.*<run>)/,
];

function isByChance({ what, values }: Difference): boolean {
  const isDrawn = what.endsWith("segmentation_id") && values.every((value) => value > 0);
  // `delete_after` counts from the upload, and the two sides are played minutes apart.
  const isTimer = what.endsWith(".x-delete-at") && values.every(Boolean) && Math.abs(values[0] - values[1]) < 1800;
  return isDrawn || isTimer || VOLATILE.some((pattern) => pattern.test(what));
}

function crossing(aspect: Aspect, planned: Planned | undefined, excused: (address: string) => boolean, note: Note) {
  for (const error of planned?.errors ?? []) note(aspect, "", "error", null, error);
  for (const [address, { action, attributes }] of Object.entries(planned?.changes ?? {})) {
    if (excused(address)) continue;
    const known = Object.entries(attributes).filter(([, [, after]]) => after !== "(unknown)");
    if (action !== "update" || known.length === 0)
      note(aspect, address, `(${action})`, null, Object.fromEntries(known));
    else for (const [name, [before, after]] of known) note(aspect, address, name, before, after);
  }
}

function specOf(address: string, type: string) {
  const definition = (address.startsWith("data.") ? dataSources : resources).get(type);
  return definition && block("", definition.fields).spec;
}

export function compareStep(peerRun: Recording, ourRun: Recording, index: number): Difference[] {
  const [peer, ours] = [peerRun.steps[index], ourRun.steps[index]] as [Observed, Observed];
  const found: Difference[] = [];
  const note: Note = (aspect, address, path, ...values) => {
    const [, type = "", resource = ""] = /^((?:data\.)?\w+)\.(.*)/.exec(address.replace("openstack_", "")) ?? [];
    const what = `${aspect} ${[type, path].filter(Boolean).join(".")}`.trim();
    const where = [peerRun.title, `step ${index + 1}`, resource].filter(Boolean).join(", ");
    found.push({ what, where, updated: peer.actions[address] === "update", values });
  };
  if (peer.outcome !== ours.outcome) note("outcome", "", "", peer.outcome, ours.outcome);
  if (peer.mustFail || ours.outcome !== "applied") return found;

  for (const address of Object.keys({ ...peer.actions, ...ours.actions })) {
    const [theirs = "none", mine = "none"] = [peer.actions[address], ours.actions[address]];
    if (theirs !== mine) note("action", address, "", theirs, mine);
  }

  const shared = sharedIds(peerRun, ourRun);
  const [maskPeer, maskOurs] = [maskFor(peerRun, peer, shared), maskFor(ourRun, ours, shared)];
  const stateOf = ({ instances }: Observed, address: string): Json =>
    instances.find((each) => each.address === address)?.attributes ?? null;
  const types = new Map([...peer.instances, ...ours.instances].map(({ address, type }) => [address, type]));
  for (const [address, type] of types) {
    const states = unlike(maskPeer(stateOf(peer, address)), maskOurs(stateOf(ours, address)), specOf(address, type));
    for (const each of states) note("state", address, each.path, each.peer, each.ours);
    const objects = unlike(maskPeer(peer.objects[address] ?? null), maskOurs(ours.objects[address] ?? null));
    for (const each of objects) note("cloud", address, each.path, each.peer, each.ours);
  }

  const own = peer.plans.peer as Planned;
  crossing("there", peer.plans.ours, () => false, note);
  if (own.errors.length === 0) crossing("back", ours.plans.peer, (address) => address in own.changes, note);
  return found.filter((difference) => !isByChance(difference));
}
