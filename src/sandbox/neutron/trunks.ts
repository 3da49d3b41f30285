import { dig, type Json } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { type Attributes, checked, NAMED } from "./attributes.ts";
import { bool, integer, list, shape, text, uuid } from "./checks.ts";
import { collection } from "./collection.ts";
import { conflict, invalidInput, notFound } from "./errors.ts";
import type { Port, SubPort, Trunk } from "./rows.ts";
import type { Call, Context, NeutronState } from "./state.ts";

const subPorts = list(shape({ port_id: uuid }, { segmentation_type: text, segmentation_id: integer }));

type Requested = ReturnType<typeof subPorts>[number];

const attributes = {
  ...NAMED,
  admin_state_up: { check: bool },
  port_id: { check: uuid, required: true, only: "create" },
  sub_ports: { check: subPorts, only: "create" },
} satisfies Attributes;

function notEligible(id: string): Error {
  return conflict("ParentPortInUse", `Port ${id} is currently in use and is not eligible for use as a parent port.`);
}

function untrunkedPort({ db, caller }: Context, id: string): Port {
  if (db.trunks.rows.first("subPort", id)) throw conflict("TrunkPortInUse", `Port ${id} is in use by another trunk.`);
  if (db.trunks.rows.first("port_id", id)) throw notEligible(id);
  return db.ports.find(id, caller);
}

function segmentation({ db }: Context, { network_id }: Port, requested: Requested): Omit<SubPort, "port_id"> {
  const segment = db.segments.rows.first("network_id", network_id);
  const [type, id] =
    requested.segmentation_type === "inherit"
      ? [segment?.network_type, segment?.segmentation_id]
      : [requested.segmentation_type, requested.segmentation_id];
  if (type === undefined || id === undefined) {
    throw invalidInput(
      `Invalid subport details '${JSON.stringify(requested)}': missing segmentation information. Must specify both segmentation_id and segmentation_type`,
    );
  }
  if (type !== "vlan") throw invalidInput(`Unknown segmentation_type '${type}'`);
  if (id === null || id < 1 || id > 4094) throw invalidInput(`Segmentation ID '${id}' is not in range`);
  return { segmentation_type: type, segmentation_id: id };
}

function addSubPort(ctx: Context, trunkId: string, requested: Requested): void {
  const { db } = ctx;
  const trunk = db.trunks.find(trunkId);
  const port = untrunkedPort(ctx, requested.port_id);
  const [mtu = 0, trunkMtu = 0] = [port, db.ports.find(trunk.port_id)].map((it) => db.networks.find(it.network_id).mtu);
  if (mtu > trunkMtu) {
    throw conflict(
      "SubPortMtuGreaterThanTrunkPortMtu",
      `MTU ${mtu} of subport ${port.id} cannot be greater than MTU ${trunkMtu} of trunk ${trunk.port_id}.`,
    );
  }
  const added = { port_id: port.id, ...segmentation(ctx, port, requested) };
  if (port.device_id) {
    throw conflict(
      "PortInUse",
      `Unable to complete operation on port ${port.id} for network ${port.network_id}. Port already has an attached device ${port.device_id}.`,
    );
  }
  if (trunk.sub_ports.some((held) => held.segmentation_id === added.segmentation_id)) {
    throw conflict(
      "DuplicateSubPort",
      `segmentation_type vlan and segmentation_id ${added.segmentation_id} already in use on trunk ${trunkId}.`,
    );
  }
  const sub_ports = [...trunk.sub_ports, added].sort((a, b) => a.segmentation_id - b.segmentation_id);
  db.trunks.rows.update(trunkId, { sub_ports });
}

function removeSubPort({ db }: Context, trunkId: string, { port_id }: Requested): void {
  const held = db.trunks.find(trunkId).sub_ports;
  const sub_ports = held.filter((each) => each.port_id !== port_id);
  if (sub_ports.length === held.length) {
    throw notFound("SubPortNotFound", `SubPort ${port_id} on trunk ${trunkId} could not be found.`);
  }
  db.trunks.rows.update(trunkId, { sub_ports });
}

function requireEnabled({ id, admin_state_up }: Trunk): void {
  if (!admin_state_up) throw conflict("TrunkDisabled", `Trunk ${id} is currently disabled.`);
}

/** These actions answer with the bare trunk. */
function subPortAction(edit: typeof addSubPort): (ctx: Context, trunk: Trunk, body: unknown) => Json {
  return (ctx, trunk, body) => {
    requireEnabled(trunk);
    for (const requested of checked("sub_ports", subPorts, dig(body, "sub_ports"))) edit(ctx, trunk.id, requested);
    return { ...ctx.db.trunks.change(trunk.id), tenant_id: trunk.project_id };
  };
}

const crud = collection({
  path: "/trunks",
  singular: "trunk",
  table: (db) => db.trunks,
  attributes,
  readOnly: ["status"],
  filters: "name admin_state_up status port_id",
  view: (_, trunk) => ({ ...trunk }),
  create(ctx, { sub_ports = [], ...input }) {
    if (untrunkedPort(ctx, input.port_id)["binding:host_id"]) throw notEligible(input.port_id);
    const trunk = ctx.db.trunks.add({ name: "", admin_state_up: true, status: "DOWN", sub_ports: [], ...input });
    for (const requested of sub_ports) addSubPort(ctx, trunk.id, requested);
    return trunk;
  },
  update: ({ db }, { id }, { sub_ports: _, ...changes }) => void db.trunks.change(id, changes),
  remove({ db }, trunk) {
    requireEnabled(trunk);
    if (db.ports.rows.get(trunk.port_id)?.["binding:host_id"]) {
      throw conflict("TrunkInUse", `Trunk ${trunk.id} is currently in use.`);
    }
    db.trunks.rows.delete(trunk.id);
  },
  actions: { add_subports: subPortAction(addSubPort), remove_subports: subPortAction(removeSubPort) },
});

export function trunks(db: NeutronState): RouteTable<Call> {
  return {
    ...crud(db),
    "GET /trunks/:id/get_subports": ({ id, caller }) => ({ sub_ports: db.trunks.find(id, caller).sub_ports }),
  };
}

/** What the parent port of a trunk shows of it. */
export function trunkDetails({ db }: Context, port: Port): Json {
  const trunk = db.trunks.rows.first("port_id", port.id);
  if (!trunk) return {};
  const sub_ports = trunk.sub_ports.map((each) => ({ ...each, mac_address: db.ports.find(each.port_id).mac_address }));
  return { trunk_details: { trunk_id: trunk.id, sub_ports } };
}

export function refuseIfTrunked({ db }: Context, { id }: Port): void {
  const [parentOf, childOf] = [db.trunks.rows.first("port_id", id), db.trunks.rows.first("subPort", id)];
  if (childOf) throw conflict("PortInUseAsSubPort", `Port ${id} is currently a subport for trunk ${childOf.id}.`);
  if (parentOf) {
    throw conflict("PortInUseAsTrunkParent", `Port ${id} is currently a parent port for trunk ${parentOf.id}.`);
  }
}
