import * as v from "valibot";
import { badRequest } from "../cinder/errors.ts";
import { ownRows, parse, text } from "../cinder/requests.ts";
import { newOwned } from "../cinder/rows.ts";
import { required } from "../cinder/state.ts";
import { restRoutes } from "../core/collection.ts";
import { notModelled } from "../core/errors.ts";
import { type Json, without } from "../core/json.ts";
import { act, type Call, conflict, forbidden, idIn, MANILA, type Routes, select, shortList } from "./call.ts";
import { removeServer } from "./share-servers.ts";
import type { ShareNetwork } from "./state.ts";
import { requireRoom } from "./usage.ts";

const attributes = v.object({ name: text, description: text, neutron_net_id: text, neutron_subnet_id: text });
const FILTERS = [...Object.keys(attributes.entries), "network_type", "segmentation_id", "ip_version", "cidr"];
const HIDDEN = ["status", "metadata", "user_id", "security_services", "share_server_id", "addresses"];

export function findShareNetwork({ db, caller }: Call, id: string): ShareNetwork {
  return required("Share network", db.shareNetworks, id, caller);
}

/** Once a share server depends on an object, only its name and description can change. */
export function requireOnlyLabels(changes: object, refusal: string): void {
  if (Object.keys(without(changes, ["name", "description"])).length === 0) return;
  throw forbidden(`${refusal} Only 'name' and 'description' fields are available for update`);
}

function view({ version }: Call, row: ShareNetwork): Json {
  if (version >= 51) throw notModelled("A share network with subnets (microversion 2.51)");
  return { network_type: null, segmentation_id: null, cidr: null, ip_version: null, ...without(row, HIDDEN) };
}

function setServices(call: Call, security_services: readonly string[]): Json {
  return { share_network: view(call, call.db.shareNetworks.update(call.id, { security_services })) };
}

const actions: Routes = {
  add_security_service(call) {
    const { securityServices } = call.db;
    const { share_server_id, security_services } = findShareNetwork(call, call.id);
    const wanted = idIn(call, "add_security_service", "security_service_id");
    const { id, type } = required("Security service", securityServices, wanted, call.caller);
    if (share_server_id) throw forbidden("Cannot add security services. Share network is used.");
    if (security_services.some((held) => securityServices.get(held)?.type === type)) {
      throw conflict(`Security service with '${type}' type already added to '${call.id}' share network`);
    }
    return setServices(call, [...security_services, id]);
  },
  remove_security_service(call) {
    const { share_server_id, security_services } = findShareNetwork(call, call.id);
    if (share_server_id) throw forbidden("Cannot remove security services. Share network is used.");
    const id = idIn(call, "remove_security_service", "security_service_id");
    if (!security_services.includes(id)) throw badRequest("No association defined.");
    return setServices(
      call,
      security_services.filter((held) => held !== id),
    );
  },
};

const collection = restRoutes(MANILA, {
  path: "/share-networks",
  singular: "share_network",
  find: (call) => findShareNetwork(call, call.id),
  view,
  present: shortList("id", "name"),
  list(call) {
    const service = call.query.get("security_service_id");
    const rows = service ? call.db.shareNetworks.by("service", service) : call.db.shareNetworks.all();
    return select(call, ownRows(call, rows), FILTERS);
  },
  create(call) {
    const given = parse(attributes, call.body, "share_network");
    const { neutron_net_id = null, neutron_subnet_id = null } = given;
    if (!neutron_net_id !== !neutron_subnet_id) {
      throw badRequest(
        "When creating a new share network subnet you need to specify both neutron_net_id and neutron_subnet_id or none of them.",
      );
    }
    requireRoom(call.db, call.caller.projectId, { share_networks: 1 });
    const unused = { security_services: [], share_server_id: null, addresses: [] };
    const row = { ...newOwned(call.caller, given), ...unused, neutron_net_id, neutron_subnet_id };
    return call.db.shareNetworks.insert(row);
  },
  update: {
    parse: ({ body }) => parse(attributes, body, "share_network"),
    apply({ db }, { id, share_server_id }, changes) {
      if (share_server_id)
        requireOnlyLabels(changes, `Cannot update share network ${id}. It is used by share servers.`);
      return db.shareNetworks.update(id, changes);
    },
  },
  remove(call, row) {
    const { length } = call.db.shares.by("share_network_id", row.id);
    if (length > 0) throw conflict(`Can not delete share network ${row.id}, it has ${length} share(s).`);
    removeServer(call, row);
    call.db.shareNetworks.delete(row.id);
  },
});

export const shareNetworkRoutes: Routes = {
  ...collection,
  "POST /share-networks/:id/action": (call) => act(call, actions),
};
