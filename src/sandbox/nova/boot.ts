import { randomUUID } from "node:crypto";
import { notModelled } from "../core/errors.ts";
import type { Answer } from "../core/router.ts";
import { now } from "../core/time.ts";
import { blockDevice, createDisks, planDisks } from "./block-devices.ts";
import { type Call, links, requireAdmin } from "./call.ts";
import * as check from "./checks.ts";
import { refusal } from "./errors.ts";
import { findFlavor } from "./flavors.ts";
import { checkKeyName } from "./keypairs.ts";
import { begin } from "./lifecycle.ts";
import { checkNic, defaultNics, type NicRequest, plug, portsOf, requirePortQuota, unplug } from "./nics.ts";
import { schedule } from "./scheduler.ts";
import { resolveGroup } from "./security-groups.ts";
import { adminPassword, EDITABLE, flavorRef, GUEST, stored } from "./server-attributes.ts";
import { findGroup } from "./server-groups.ts";
import type { Server } from "./state.ts";
import { requireMemberQuota, requireMetadataQuota, requireServerQuota } from "./usage.ts";
import { hostsIn } from "./zones.ts";

const nicTag: check.Check<string> = (value, field, version) =>
  (version < 42 ? check.since(32, check.tag, 36) : check.tag)(value, field, version);
const nic = check.shape(
  {},
  { uuid: check.uuid, port: check.nullable(check.uuid), fixed_ip: check.address, tag: nicTag },
);
const networks: check.Check<NicRequest[] | "auto" | "none"> = (value, field, version) =>
  (typeof value === "string" && version >= 37 ? check.oneOf("auto", "none") : check.list(nic))(value, field, version);

const attributes = check.shape(
  { name: check.name, flavorRef },
  {
    ...EDITABLE,
    ...GUEST,
    imageRef: (value, ...where) => (value === "" ? "" : check.uuid(value, ...where)),
    networks,
    key_name: check.name,
    availability_zone: check.name,
    config_drive: check.bool,
    user_data: check.base64,
    security_groups: check.list(check.shape({}, { name: check.name })),
    block_device_mapping_v2: check.list(blockDevice),
    min_count: check.integer(1),
    max_count: check.integer(1),
    tags: check.since(52, check.tags),
    host: check.since(74, check.name),
    hypervisor_hostname: check.since(74, check.name),
  },
);
const hints = check.shape({}, { group: check.uuid }, "open");
const request = check.shape(
  { server: attributes },
  { "os:scheduler_hints": hints, "OS-SCH-HNT:scheduler_hints": hints },
);

type Given = ReturnType<typeof attributes>;

function planNics(call: Call, { networks }: Given): NicRequest[] {
  if (networks === undefined && call.version >= 37) {
    throw refusal(400, "Invalid input for field/attribute server. 'networks' is a required property");
  }
  if (networks === "none") return [];
  const { projectId } = call.caller;
  const nics = Array.isArray(networks) && networks.length > 0 ? networks : defaultNics(call, projectId, 409);
  if (networks === "auto" && nics.length === 0) {
    throw refusal(400, `Unable to automatically allocate a network for project ${projectId}`);
  }
  for (const each of nics) {
    if (!each.port && !each.uuid) throw refusal(400, "Bad network format: missing 'uuid'");
    checkNic(call, each, 400);
  }
  return nics;
}

function planGroups(call: Call, { security_groups = [] }: Given): string[] {
  const names = [...new Set(security_groups.flatMap(({ name }) => name ?? []))];
  // "default" alone is left to Neutron, so it also passes on a network without port security.
  if (names.join() === "default") return [];
  return [...new Set(names.map((name) => resolveGroup(call, name, call.caller.projectId, 400)))];
}

/** Returns the zone that the server is pinned to, and the host that it must run on. A host's node has its name. */
function checkPlacement(call: Call, given: Given): { pinned_zone: string | null; requestedHost?: string } {
  const { db, caller } = call;
  const [zone, forcedHost, forcedNode, ...excess] = given.availability_zone?.split(":") ?? [];
  if (excess.length > 0) throw refusal(400, "Invalid input received: Unable to parse availability_zone");
  const forced = forcedHost || forcedNode;
  const requested = given.host || given.hypervisor_hostname;
  if (forced) requireAdmin(call, "servers:create:forced_host");
  if (requested && !caller.admin) {
    throw refusal(403, "Policy doesn't allow compute:servers:create:requested_destination to be performed.");
  }
  if (forced && requested) {
    throw refusal(
      400,
      "One mechanism with host and/or hypervisor_hostname and another mechanism with zone:host:node are mutually exclusive.",
    );
  }
  // A forced host overrides the zone, and one that does not exist is only noticed by the scheduler.
  if (forced) return { pinned_zone: (zone && db.hosts.get(forced)) || null, requestedHost: forced };
  const unknown = [given.host, given.hypervisor_hostname].find((each) => each && !db.hosts.has(each));
  if (unknown) throw refusal(400, `Compute host ${unknown} could not be found.`);
  if (zone && hostsIn(db, zone).length === 0) throw refusal(400, "The requested availability zone is not available");
  return { pinned_zone: zone || null, requestedHost: requested };
}

function hostnameFor(name: string, id: string): string {
  const plain = name
    .slice(0, 63)
    .replace(/[ _.]/g, "-")
    .replace(/[^\w-]/g, "");
  return plain.toLowerCase().replace(/^-+|-+$/g, "") || `Server-${id}`;
}

function plugAll(call: Call, server: Server, host: string, nics: NicRequest[], groups: string[]): void {
  try {
    for (const each of nics) plug(call, server.id, host, each, groups);
  } catch {
    for (const port of portsOf(call.db, server)) unplug(call, server.id, port);
    throw refusal(500, `Build of instance ${server.id} aborted: Failed to allocate the network(s), not rescheduling.`);
  }
}

export function boot(call: Call): Answer {
  const { db, caller } = call;
  const { server: given, ...rest } = request(call.body, "body", call.version);
  if ((given.max_count ?? given.min_count ?? 1) > 1) throw notModelled("Creating several servers in one request");
  const hinted = rest["os:scheduler_hints"] ?? rest["OS-SCH-HNT:scheduler_hints"] ?? {};
  const flavor = findFlavor(call, given.flavorRef, 400);
  const disks = planDisks(call, given.block_device_mapping_v2 ?? [], given.imageRef ?? "", flavor);
  const groups = planGroups(call, given);
  const nics = planNics(call, given);
  checkKeyName(call, given.key_name);
  const { pinned_zone, requestedHost } = checkPlacement(call, given);
  const group_id = hinted.group ? findGroup(call, hinted.group, 400).id : null;
  requireMetadataQuota(call, given.metadata);
  requirePortQuota(call, caller.projectId, nics);
  requireServerQuota(call, flavor);
  if (group_id) requireMemberQuota(call, group_id);
  const id = randomUUID();
  const { disk_config } = db.servers.insert({
    ...{ id, flavor, name: given.name, hostname: hostnameFor(given.name, id), image_id: given.imageRef ?? "" },
    ...{ project_id: caller.projectId, user_id: caller.userId, created: now(), updated: now(), launched_at: null },
    ...{ status: "BUILD", task_state: null, fault: null, host: null, resized_from: null },
    ...{ metadata: {}, tags: [], key_name: null, user_data: null, config_drive: false, disk_config: "MANUAL" },
    ...{ accessIPv4: "", accessIPv6: "", own_ports: [], port_tags: {}, local_devices: disks.localDevices },
    description: call.version < 19 ? given.name : null,
    group_id,
    scheduler_hints: Object.fromEntries(Object.entries(hinted).map(([key, value]) => [key, [value].flat()])),
    pinned_zone,
    ...stored(given),
  });
  const volumes = createDisks(call, id, disks);
  begin(db, id, { task_state: "spawning" }, (server) => {
    const host = schedule(db, server, requestedHost);
    if (volumes.overQuota) throw refusal(500, `Build of instance ${id} aborted: ${volumes.overQuota}`);
    plugAll(call, server, host, nics, groups);
    volumes.attach();
    return { status: "ACTIVE", host, launched_at: now() };
  });
  const server = {
    id,
    links: links(call, `servers/${id}`),
    adminPass: adminPassword(given),
    security_groups: given.security_groups ?? [{ name: "default" }],
    "OS-DCF:diskConfig": disk_config,
  };
  return [202, { server }];
}
