import { randomUUID } from "node:crypto";
import * as v from "valibot";
import { parseBoolean } from "../core/checks.ts";
import type { Json } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { address, DESCRIBED, fixed, optional, text, uuid } from "./attributes.ts";
import type { Collection } from "./collection.ts";
import { fault, forbidden, invalid } from "./errors.ts";
import { type Call, type Context, type Row, references } from "./state.ts";
import { named, plugVip, secureVip, unplugVip, type VipRequest } from "./vip.ts";

export const PROVIDERS = ["amphora", "octavia"];

function checkReferences(ctx: Context, values: Json): void {
  const { groups, policies } = ctx.db.network;
  for (const id of (values.vip_sg_ids ?? []) as string[]) named(ctx, groups, "Security Group", id);
  if (values.vip_qos_policy_id) named(ctx, policies, "qos_policy", values.vip_qos_policy_id);
}

function checkStatus({ id, provisioning_status }: Row, ...allowed: string[]): void {
  if (allowed.includes(provisioning_status)) return;
  throw fault(409, `Invalid state ${provisioning_status} of loadbalancer resource ${id}`);
}

export const loadBalancers: Collection = {
  plural: "loadbalancers",
  singular: "loadbalancer",
  attributes: {
    ...DESCRIBED,
    vip_address: fixed(optional(address)),
    vip_port_id: fixed(optional(uuid)),
    vip_subnet_id: fixed(optional(uuid)),
    vip_network_id: fixed(optional(uuid)),
    vip_qos_policy_id: optional(uuid),
    vip_sg_ids: optional(v.array(uuid), []),
    additional_vips: fixed(optional(v.array(v.strictObject({ subnet_id: uuid, ip_address: v.optional(address) })), [])),
    provider: fixed(optional(text, "amphora")),
    flavor_id: fixed(optional(uuid)),
    availability_zone: fixed(optional(text)),
  },
  hidden: ["vrrp_port_id"],
  view: (db, row) => ({
    vip_vnic_type: "normal",
    listeners: references(db.children("listeners", row)),
    pools: references(db.children("pools", row)),
  }),
  create(ctx, values) {
    const { db, caller } = ctx;
    const project_id = String(values.project_id ?? caller.projectId);
    if (!caller.admin && project_id !== caller.projectId) throw forbidden();
    if (!PROVIDERS.includes(String(values.provider))) throw fault(400, `Provider '${values.provider}' is not enabled.`);
    if (values.flavor_id) throw invalid("Invalid flavor_id.");
    if (values.availability_zone) throw invalid("Invalid availability zone.");
    checkReferences(ctx, values);
    const id = randomUUID();
    const vip = plugVip(ctx, id, project_id, values as Json & VipRequest);
    const row = db.add("loadbalancers", { ...values, ...vip, id, project_id, root: id, parent: null });
    secureVip(db, row);
    return row;
  },
  update(ctx, row, changes) {
    checkReferences(ctx, changes);
    checkStatus(row, "ACTIVE");
    const next = ctx.db.change("loadbalancers", row.id, changes);
    secureVip(ctx.db, next);
    return next;
  },
  remove({ db }, row, query) {
    const cascade = parseBoolean(query.get("cascade") ?? "");
    if (!cascade && db.children("listeners", row).length + db.children("pools", row).length > 0) {
      throw invalid(`Cannot delete Load Balancer ${row.id} - it has children`);
    }
    checkStatus(row, "ACTIVE", "ERROR");
    db.remove("loadbalancers", row.id, () => {
      for (const table of Object.values(db.tables)) for (const { id } of table.by("root", row.id)) table.delete(id);
      unplugVip(db, row);
    });
  },
};

export const failoverRoutes: RouteTable<Call> = {
  "PUT /loadbalancers/:id/failover"({ db, id, caller }) {
    const row = db.find("loadbalancers", id, caller);
    if (!caller.admin) throw forbidden();
    checkStatus(row, "ACTIVE", "ERROR");
    db.change("loadbalancers", id, {});
    return 202;
  },
};
