import { ApiError } from "../core/errors.ts";
import { without } from "../core/json.ts";
import type { Attributes } from "./attributes.ts";
import { integer, nullable, text, uuid } from "./checks.ts";
import { collection } from "./collection.ts";
import { conflict, invalidInput } from "./errors.ts";
import type { Segment } from "./rows.ts";
import { type Context, segmentKey } from "./state.ts";

const PHYSICAL_NETWORKS = ["physnet1", "physnet2"];
const TYPES = new Map([
  ["flat", { mtu: 1500, maxId: 0 }],
  ["vlan", { mtu: 1500, maxId: 4094 }],
  ["vxlan", { mtu: 1450, maxId: 2 ** 24 - 1 }],
  ["geneve", { mtu: 1442, maxId: 2 ** 24 - 1 }],
]);

type Wire = Pick<Segment, "network_type" | "physical_network" | "segmentation_id">;

export function maxMtu(segments: Segment[]): number {
  return Math.min(1500, ...segments.map((segment) => TYPES.get(segment.network_type)?.mtu ?? 1500));
}

function checkWire({ network_type: type, physical_network: physical, segmentation_id: id }: Wire): number {
  const maxId = TYPES.get(type)?.maxId;
  if (maxId === undefined) throw invalidInput(`network_type value '${type}' not supported`);
  if (type === "flat") {
    if (!physical) throw invalidInput("physical_network required for flat provider network");
    if (id) throw invalidInput("segmentation_id prohibited for flat provider network");
  } else if (type !== "vlan") {
    if (physical) throw invalidInput(`provider:physical_network specified for ${type.toUpperCase()} network`);
  } else if (physical ? !PHYSICAL_NETWORKS.includes(physical) : id) {
    throw invalidInput(
      physical
        ? `physical_network '${physical}' unknown for VLAN provider network`
        : "segmentation_id requires physical_network for VLAN provider network",
    );
  }
  if (id !== null && maxId > 0 && (id < 1 || id > maxId))
    throw invalidInput(`segmentation_id out of range (1 through ${maxId})`);
  return maxId;
}

function inUse({ network_type: type, physical_network: physical, segmentation_id: id }: Wire): ApiError {
  if (type === "flat")
    return conflict("FlatNetworkInUse", `Unable to create the flat network. Physical network ${physical} is in use.`);
  if (type === "vlan")
    return conflict(
      "VlanIdInUse",
      `Unable to create the network. The VLAN ${id} on physical network ${physical} is in use.`,
    );
  return conflict("TunnelIdInUse", `Unable to create the network. The tunnel ID ${id} is in use.`);
}

/** Checks the requested segment, and picks a free segmentation id if it has none. */
function reserve({ db }: Context, requested: Wire): Wire {
  const maxId = checkWire(requested);
  const wire = {
    ...requested,
    physical_network: requested.physical_network || (requested.network_type === "vlan" ? "physnet1" : null),
  };
  if (wire.segmentation_id !== null || maxId === 0) {
    if (db.segments.rows.first("key", segmentKey(wire))) throw inUse(wire);
    return wire;
  }
  const last = Number(db.cursors.get(wire.network_type) ?? 0);
  for (let step = 0; step < maxId; step++) {
    wire.segmentation_id = ((last + step) % maxId) + 1;
    if (db.segments.rows.first("key", segmentKey(wire))) continue;
    db.cursors.set(wire.network_type, String(wire.segmentation_id));
    return wire;
  }
  throw new ApiError(
    503,
    "NoNetworkAvailable",
    "Unable to create the network. No tenant network is available for allocation.",
  );
}

export function addSegment(
  ctx: Context,
  values: Partial<Segment> & Pick<Segment, "network_id" | "network_type">,
): Segment {
  const { project_id } = ctx.db.networks.find(values.network_id);
  const { network_type, physical_network = null, segmentation_id = null } = values;
  const wire = reserve(ctx, { network_type, physical_network, segmentation_id });
  return ctx.db.segments.add({ name: null, description: null, ...values, ...wire, project_id });
}

const attributes = {
  name: { check: nullable(text) },
  description: { check: nullable(text) },
  network_id: { check: uuid, required: true, only: "create" },
  network_type: { check: text, required: true, only: "create" },
  physical_network: { check: nullable(text), only: "create" },
  segmentation_id: { check: integer, only: "create" },
} satisfies Attributes;

export const segments = collection({
  path: "/segments",
  singular: "segment",
  table: (db) => db.segments,
  attributes,
  readOnly: [],
  filters: "name network_id network_type physical_network segmentation_id",
  adminOnly: "all",
  untagged: true,
  view: (_, segment) => without(segment, ["tags", "project_id"]),
  create: addSegment,
  update: ({ db }, { id }, changes) => db.segments.change(id, changes),
  remove({ db }, { id }) {
    const subnet = db.subnets.rows.first("segment_id", id);
    if (subnet) {
      throw conflict(
        "SegmentInUse",
        `Segment '${id}' cannot be deleted: The segment is still associated with subnet(s) ${subnet.id}.`,
      );
    }
    db.segments.rows.delete(id);
  },
});
