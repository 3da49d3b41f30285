import * as v from "valibot";
import { parse, text } from "../cinder/requests.ts";
import { newOwned } from "../cinder/rows.ts";
import { required } from "../cinder/state.ts";
import { type Json, without } from "../core/json.ts";
import { type Call, forbidden, listings, ownRows, page, type Routes } from "./call.ts";
import { findShareNetwork, requireOnlyLabels } from "./share-networks.ts";
import type { SecurityService } from "./state.ts";

const UNSET = { dns_ip: null, server: null, domain: null, user: null, password: null, ou: null };
const attributes = v.object({
  ...v.entriesFromList(["name", "description", "dns_ip", "server", "domain", "user", "password", "ou"], text),
  type: v.picklist(["active_directory", "ldap", "kerberos"]),
});

const find = ({ db, id, caller }: Call): SecurityService =>
  required("Security service", db.securityServices, id, caller);

/** Manila shows the password to whoever may read the service. */
function view({ minor }: Call, row: SecurityService): Json {
  return without({ ...UNSET, ...row, status: "new" }, ["metadata", "user_id", ...(minor < 44 ? ["ou"] : [])]);
}

export const securityServiceRoutes: Routes = {
  ...listings(
    "security-services",
    (call) => {
      const { securityServices } = call.db;
      const holder = call.query.get("share_network_id");
      const rows = holder
        ? findShareNetwork(call, holder).security_services.flatMap((id) => securityServices.get(id) ?? [])
        : ownRows(call, securityServices.all());
      return page(
        call,
        rows.map((row) => view(call, row)),
        ["name", "id", "type", "user", "server", "dns_ip", "domain"],
      );
    },
    ["id", "name", "type", "status"],
  ),
  "POST /security-services"(call) {
    const given = parse(attributes, call.body, "security_service");
    return {
      security_service: view(call, call.db.securityServices.insert({ ...given, ...newOwned(call.caller, given) })),
    };
  },
  "GET /security-services/:id": (call) => ({ security_service: view(call, find(call)) }),
  "PUT /security-services/:id"(call) {
    const { id } = find(call);
    const changes = parse(v.partial(attributes), call.body, "security_service");
    if (call.db.shareNetworks.by("service", id).some((each) => each.share_server_id)) {
      const refusal = `Cannot update security service ${id}. It is attached to share network with share server associated.`;
      requireOnlyLabels(changes, refusal);
    }
    return { security_service: view(call, call.db.securityServices.update(id, changes)) };
  },
  "DELETE /security-services/:id"(call) {
    if (call.db.shareNetworks.first("service", find(call).id)) {
      throw forbidden("Cannot delete security service. It is assigned to share network(s)");
    }
    call.db.securityServices.delete(call.id);
    return [202];
  },
};
