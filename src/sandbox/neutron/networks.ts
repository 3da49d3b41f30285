import { notModelled } from "../core/errors.ts";
import { type Json, without } from "../core/json.ts";
import { type Attributes, type Changes, type Input, NAMED } from "./attributes.ts";
import { bool, dnsDomain, integer, list, natural, nullable, shape, text, uniqueList } from "./checks.ts";
import { collection } from "./collection.ts";
import { ROUTER_GATEWAY } from "./device-owners.ts";
import { conflict, invalidInput, refused } from "./errors.ts";
import { checkPolicy, QOS } from "./qos.ts";
import type { Network, Segment } from "./rows.ts";
import { defaultGroup } from "./security-groups.ts";
import { addSegment, maxMtu } from "./segments.ts";
import type { Context } from "./state.ts";
import { checkMtu } from "./subnet-rules.ts";

const PROVIDER = {
  "provider:network_type": text,
  "provider:physical_network": nullable(text),
  "provider:segmentation_id": integer,
};
const PROVIDER_KEYS = [...Object.keys(PROVIDER), "segments"];

const attributes = {
  ...NAMED,
  ...QOS,
  admin_state_up: { check: bool },
  mtu: { check: natural },
  shared: { check: bool, admin: { unless: false } },
  "router:external": { check: bool, admin: { unless: false } },
  is_default: { check: bool, admin: { unless: false } },
  port_security_enabled: { check: bool },
  vlan_transparent: { check: bool, only: "create" },
  dns_domain: { check: dnsDomain },
  availability_zone_hints: { check: uniqueList(text), only: "create" },
  "provider:network_type": { check: text, admin: true },
  "provider:physical_network": { check: text, admin: true },
  "provider:segmentation_id": { check: integer, admin: true },
  segments: { check: list(shape({}, PROVIDER)), admin: true },
} satisfies Attributes;

type NetworkChanges = Changes<typeof attributes>;
type Provider = NonNullable<NetworkChanges["segments"]>[number];

/** Splits a request into the network's own fields and the segments that it asks for. */
function splitProvider<T extends NetworkChanges>(input: T): [Omit<T, keyof Provider | "segments">, Provider[]] {
  const {
    "provider:network_type": _t,
    "provider:physical_network": _p,
    "provider:segmentation_id": _s,
    segments,
    ...own
  } = input;
  const single = Object.keys(PROVIDER).some((key) => key in input);
  if (single && segments) {
    throw refused("SegmentsSetInConjunctionWithProviders", "Segments and provider values cannot both be set.");
  }
  return [own, single ? [input] : (segments ?? [])];
}

function providerView(segment: Segment): Json {
  return {
    "provider:network_type": segment.network_type,
    "provider:physical_network": segment.physical_network,
    "provider:segmentation_id": segment.segmentation_id,
  };
}

/** An MTU of zero stands for the largest that the segments allow. */
function fitMtu({ db }: Context, networkId: string, wanted: number): number {
  const max = maxMtu(db.segments.rows.by("network_id", networkId));
  if (wanted > max) throw invalidInput(`Requested MTU is too big, maximum is ${max}`);
  if (wanted > 0 && wanted < 68) throw invalidInput("Requested MTU is too small, minimum is 68");
  return wanted || max;
}

export function createNetwork(ctx: Context, input: Input<typeof attributes> & { id?: string }): Network {
  const { db } = ctx;
  const [own, wires] = splitProvider(input);
  checkPolicy(ctx, input);
  defaultGroup(ctx, input.project_id);
  const { id, mtu } = db.networks.add({
    revision_number: 1,
    name: "",
    admin_state_up: true,
    status: "ACTIVE",
    mtu: 0,
    shared: false,
    "router:external": false,
    is_default: false,
    port_security_enabled: true,
    vlan_transparent: false,
    dns_domain: "",
    qos_policy_id: db.policies.rows.first("defaultOf", input.project_id)?.id ?? null,
    availability_zone_hints: [],
    ...own,
  });
  for (const wire of wires.length > 0 ? wires : [{ "provider:network_type": "vxlan" }]) {
    const { "provider:network_type": network_type, "provider:physical_network": physical_network } = wire;
    if (!network_type) throw invalidInput("network_type required");
    addSegment(ctx, {
      network_id: id,
      network_type,
      physical_network,
      segmentation_id: wire["provider:segmentation_id"],
    });
  }
  return db.networks.rows.update(id, { mtu: fitMtu(ctx, id, mtu) });
}

function updateNetwork(ctx: Context, network: Network, changes: NetworkChanges): void {
  const { db } = ctx;
  const { id } = network;
  const [own, wires] = splitProvider(changes);
  const held = db.segments.rows.by("network_id", id).map(providerView);
  const differs = (wire: Provider, at: number): boolean =>
    Object.entries(wire).some(([key, value]) => key in PROVIDER && held[at]?.[key] !== value);
  if (changes.segments) throw notModelled("Updating the segments of a network");
  if (wires.some(differs))
    throw invalidInput("Plugin does not support updating the following provider network attributes");
  checkPolicy(ctx, changes);
  const ports = db.ports.rows.by("network_id", id);
  if (changes["router:external"] === false && ports.some((port) => port.device_owner === ROUTER_GATEWAY)) {
    throw conflict(
      "ExternalNetworkInUse",
      `External network ${id} cannot be updated to be made non-external, since it has existing gateway ports.`,
    );
  }
  if (
    network.shared &&
    changes.shared === false &&
    ports.some((port) => ![network.project_id, ""].includes(port.project_id))
  ) {
    throw conflict(
      "InvalidSharedSetting",
      `Unable to reconfigure sharing settings for network ${network.name}. Multiple tenants are using it.`,
    );
  }
  for (const subnet of db.subnets.rows.by("network_id", id)) checkMtu({ ...network, ...own }, subnet);
  db.networks.change(id, { ...own, mtu: fitMtu(ctx, id, changes.mtu ?? network.mtu) });
}

export const networks = collection({
  path: "/networks",
  singular: "network",
  table: (db) => db.networks,
  attributes,
  readOnly: ["status", "subnets", "availability_zones", "ipv4_address_scope", "ipv6_address_scope", "l2_adjacency"],
  filters: `name admin_state_up status mtu shared router:external is_default vlan_transparent ${Object.keys(PROVIDER).join(" ")}`,
  adminView: PROVIDER_KEYS,
  bulk: true,
  view({ db }, network) {
    const segments = db.segments.rows.by("network_id", network.id).map(providerView);
    return {
      subnets: db.subnets.rows.by("network_id", network.id).map((subnet) => subnet.id),
      availability_zones: network.availability_zone_hints,
      ipv4_address_scope: null,
      ipv6_address_scope: null,
      l2_adjacency: !db.subnets.rows.first("network_id", network.id)?.segment_id || segments.length < 2,
      ...(segments.length > 1 ? { segments } : segments[0]),
      ...without(network, network["router:external"] ? [] : ["is_default"]),
    };
  },
  createdView: ({ is_default }) => ({ is_default }),
  create: createNetwork,
  update: updateNetwork,
  remove({ db }, { id }) {
    const ports = db.ports.rows.by("network_id", id);
    const used = ports.filter((port) => port.device_owner !== "network:dhcp").map((port) => port.id);
    if (used.length > 0) {
      throw conflict(
        "NetworkInUse",
        `Unable to complete operation on network ${id}. There are one or more ports still in use on the network, id for these ports is: ${used.join(",")}.`,
      );
    }
    for (const { rows } of [db.ports, db.subnets, db.segments]) {
      for (const row of rows.by("network_id", id)) rows.delete(row.id);
    }
    db.networks.rows.delete(id);
  },
});
