import { randomUUID } from "node:crypto";
import { isIP } from "node:net";
import * as v from "valibot";
import { badRequest, notFound } from "../cinder/errors.ts";
import { parse } from "../cinder/requests.ts";
import { textMap } from "../core/checks.ts";
import { type Json, without } from "../core/json.ts";
import { type Call, idIn, type Routes, since } from "./call.ts";
import { findShare, requireStatus } from "./lifecycle.ts";
import type { AccessRule } from "./state.ts";

const grant = v.object({
  access_type: v.picklist(["ip", "user", "cert", "cephx"]),
  access_to: v.pipe(v.string(), v.nonEmpty()),
  access_level: v.nullish(v.picklist(["rw", "ro"]), "rw"),
  metadata: v.optional(textMap(v.string(), v.string()), {}),
});
/** What the back end can enforce. Any other rule is accepted, and then fails. */
const SUPPORTED = ["NFS ip", "CIFS user"];

function findRule(call: Call, id: string): AccessRule {
  const rule = call.db.rules.get(id);
  if (!rule) throw notFound("Share access rule", id);
  findShare(call, rule.share_id);
  return rule;
}

function view({ version }: Call, rule: AccessRule): Json {
  const state = version < 28 && /apply|deny/.test(rule.state) ? "new" : rule.state;
  return without({ ...rule, state }, [...(version < 21 ? ["access_key"] : []), ...(version < 45 ? ["metadata"] : [])]);
}

function list(call: Call, shareId: string): Json {
  const rules = call.db.rules.by("share_id", findShare(call, shareId).id);
  return { access_list: rules.map((rule) => without(view(call, rule), ["share_id"])) };
}

export const accessActions: Routes = {
  allow_access(call) {
    const { db, version } = call;
    const share = findShare(call, call.id);
    const given = parse(grant, call.body, "allow_access");
    const { access_type, access_to } = given;
    const family = isIP(access_to.replace(/\/\d+$/, ""));
    if (access_type === "ip" && (family === 0 || (family === 6 && version < 38))) {
      throw badRequest(`${access_to} does not appear to be an address or a network`);
    }
    if (access_type === "cephx" && version < 13)
      throw badRequest("Only 'ip', 'user' or 'cert' access types are supported.");
    if (
      db.rules.by("share_id", share.id).some((rule) => rule.access_type === access_type && rule.access_to === access_to)
    ) {
      throw badRequest(`Share access ${access_type}:${access_to} exists.`);
    }
    requireStatus(share, ["available"]);
    const id = randomUUID();
    const state = SUPPORTED.includes(`${share.share_proto} ${access_type}`) ? "active" : "error";
    db.store.later(() => db.rules.get(id)?.state === "queued_to_apply" && db.rules.update(id, { state }));
    const rule = db.rules.insert({ ...given, id, share_id: share.id, access_key: null, state: "queued_to_apply" });
    return { access: view(call, rule) };
  },
  deny_access(call) {
    const { id, share_id } = findRule(call, idIn(call, "deny_access", "access_id"));
    if (share_id !== call.id) throw notFound("Share access rule", id);
    requireStatus(findShare(call, share_id), ["available"]);
    call.db.rules.update(id, { state: "queued_to_deny" });
    call.db.store.later(() => call.db.rules.delete(id));
    return 202;
  },
  access_list(call) {
    if (call.version >= 45) throw badRequest("There is no such action: access_list");
    return list(call, call.id);
  },
};

export const accessRoutes: Routes = {
  "GET /share-access-rules"(call) {
    since(call, 45);
    const shareId = call.query.get("share_id");
    if (!shareId) throw badRequest("The field 'share_id' has to be specified.");
    if (!call.db.shares.get(shareId)) throw badRequest(`Share ${shareId} not found.`);
    return list(call, shareId);
  },
  "GET /share-access-rules/:id"(call) {
    since(call, 45);
    return { access: view(call, findRule(call, call.id)) };
  },
  "DELETE /share-access-rules/:id/metadata/:item"(call) {
    since(call, 45);
    const { id, metadata } = findRule(call, call.id);
    if (!Object.hasOwn(metadata, call.item)) throw notFound("Metadata", call.item);
    call.db.rules.update(id, {
      metadata: Object.fromEntries(Object.entries(metadata).filter(([key]) => key !== call.item)),
    });
    return 200;
  },
};
