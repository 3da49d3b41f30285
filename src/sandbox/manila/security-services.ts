import * as v from "valibot";
import { ownRows, parse, text } from "../cinder/requests.ts";
import { newOwned } from "../cinder/rows.ts";
import { required } from "../cinder/state.ts";
import { restRoutes } from "../core/collection.ts";
import { type Json, without } from "../core/json.ts";
import { type Call, forbidden, MANILA, select, shortList } from "./call.ts";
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
function view({ version }: Call, row: SecurityService): Json {
  return without({ ...UNSET, ...row, status: "new" }, ["metadata", "user_id", ...(version < 44 ? ["ou"] : [])]);
}

export const securityServiceRoutes = restRoutes(MANILA, {
  path: "/security-services",
  singular: "security_service",
  find,
  view,
  present: shortList("id", "name", "type", "status"),
  list(call) {
    const { securityServices } = call.db;
    const networkId = call.query.get("share_network_id");
    const rows = networkId
      ? findShareNetwork(call, networkId).security_services.flatMap((id) => securityServices.get(id) ?? [])
      : ownRows(call, securityServices.all());
    return select(call, rows, ["name", "id", "type", "user", "server", "dns_ip", "domain"]);
  },
  create({ db, caller, body }) {
    const given = parse(attributes, body, "security_service");
    return db.securityServices.insert({ ...given, ...newOwned(caller, given) });
  },
  update: {
    parse: ({ body }) => parse(v.partial(attributes), body, "security_service"),
    apply({ db }, { id }, changes) {
      if (db.shareNetworks.by("service", id).some((each) => each.share_server_id)) {
        const refusal = `Cannot update security service ${id}. It is attached to share network with share server associated.`;
        requireOnlyLabels(changes, refusal);
      }
      return db.securityServices.update(id, changes);
    },
  },
  remove({ db }, { id }) {
    if (db.shareNetworks.first("service", id)) {
      throw forbidden("Cannot delete security service. It is assigned to share network(s)");
    }
    db.securityServices.delete(id);
  },
});
