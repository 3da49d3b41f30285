import { dig, type Json, without } from "../core/json.ts";
import { address, between, fixed, flag, NAMED, optional, parse, portNumber, required, uuid } from "./attributes.ts";
import { type Collection, inside } from "./collection.ts";
import { fault, invalidOption } from "./errors.ts";
import { requireQuota } from "./quotas.ts";
import type { Context, Row } from "./state.ts";
import { named } from "./vip.ts";

const attributes = {
  ...NAMED,
  address: fixed(required(address)),
  protocol_port: fixed(required(portNumber)),
  subnet_id: fixed(optional(uuid)),
  weight: optional(between(0, 256), 1),
  backup: flag,
  monitor_address: optional(address),
  monitor_port: optional(portNumber),
};

/** A batch resets an existing member's other attributes when it leaves them out. */
const KEPT_IN_BATCH = ["name", "tags", "subnet_id"];

function endpoint(member: Json): string {
  return `ip ${member.address} on protocol_port ${member.protocol_port}`;
}

function duplicate(member: Json): Error {
  return fault(409, `Another member on this pool is already using ${endpoint(member)}`);
}

function check(ctx: Context, member: Json): void {
  if (member.address === "169.254.169.254") throw invalidOption(member.address, "member address");
  if (member.subnet_id) named(ctx, ctx.db.network.subnets, "Subnet", member.subnet_id);
}

function add({ db }: Context, pool: Row, values: Json): Row {
  return db.add("members", { ...values, operating_status: "NO_MONITOR", ...inside(pool) });
}

export const members: Collection = {
  plural: "members",
  singular: "member",
  under: "pools",
  attributes,
  view: () => ({ vnic_type: "normal" }),
  create(ctx, values, parent) {
    const pool = ctx.db.find("pools", parent?.id);
    check(ctx, values);
    ctx.db.lock(pool.root);
    if (ctx.db.children("members", pool).some((other) => endpoint(other) === endpoint(values))) throw duplicate(values);
    return add(ctx, pool, values);
  },
  update({ db }, row, changes) {
    db.lock(row.root);
    return db.change("members", row.id, changes);
  },
  replace(ctx, pool, body, query) {
    const { db } = ctx;
    const given = dig(body, "members");
    if (!Array.isArray(given)) throw fault(400, 'Missing argument: "members"');
    const wanted = given.map((sent) => ({ sent, values: parse(attributes, "members", sent, "POST") }));
    for (const { values } of wanted) check(ctx, values);
    db.lock(pool.root);
    const held = new Map(db.children("members", pool).map((row) => [endpoint(row), row]));
    const isAdditive = /^true$/i.test(query.get("additive_only") ?? "");
    const endpoints = new Set([...(isAdditive ? held.keys() : []), ...wanted.map(({ values }) => endpoint(values))]);
    if (endpoints.size > held.size) requireQuota(db, "members", pool.project_id, endpoints.size - held.size);
    const seen = new Set<string>();
    for (const { sent, values } of wanted) {
      const old = held.get(endpoint(values));
      if (!old && seen.has(endpoint(values))) throw duplicate(values);
      seen.add(endpoint(values));
      const kept = ["project_id", ...KEPT_IN_BATCH.filter((key) => dig(sent, key) === undefined)];
      if (old) db.change("members", old.id, without(values, kept));
      else add(ctx, pool, values);
    }
    if (isAdditive) return;
    for (const [key, { id }] of held) if (!seen.has(key)) db.remove("members", id);
  },
};
