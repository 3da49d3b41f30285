import * as v from "valibot";
import type { Json } from "../core/json.ts";
import { between, COMMON, DESCRIBED, fixed, flag, oneOf, optional, required, text, uuid } from "./attributes.ts";
import { type Collection, inside } from "./collection.ts";
import { fault } from "./errors.ts";
import { checkPool } from "./protocols.ts";
import { type Context, type OctaviaState, type Row, references } from "./state.ts";

const LAST = 2 ** 31 - 1;
const TARGETS = {
  REDIRECT_TO_POOL: "redirect_pool_id",
  REDIRECT_TO_URL: "redirect_url",
  REDIRECT_PREFIX: "redirect_prefix",
};
const NO_TARGET = { redirect_pool_id: null, redirect_url: null, redirect_prefix: null };
const url = v.pipe(v.string(), v.url(), v.regex(/^https?:\/\//));

/** The action and its target after a request. A target that is sent decides the action. */
function redirection(ctx: Context, listener: Row, sent: Json): Json {
  const refuse = (why: string): Error => fault(400, `Invalid L7 Policy arguments: ${why}`);
  const needed = Object.entries(TARGETS).find(([action]) => action === sent.action)?.[1];
  if (needed && !sent[needed]) throw refuse(`${needed} must not be None`);
  if (sent.action === "REJECT") return { ...NO_TARGET, redirect_http_code: null };
  const [action, key] = Object.entries(TARGETS).find(([, name]) => (needed ? name === needed : sent[name])) ?? [];
  if (!key) return {};
  const toPool = key === "redirect_pool_id";
  if (toPool && sent.redirect_prefix)
    throw refuse("Cannot specify redirect_pool_id and redirect_prefix at the same time");
  if (toPool) checkPool(ctx, sent[key], listener.root, listener.protocol);
  return {
    ...NO_TARGET,
    action,
    [key]: sent[key],
    redirect_http_code: toPool ? null : (sent.redirect_http_code ?? 302),
  };
}

/** Positions run from 1 without gaps. The policy that moved, if any, takes the place it asked for. */
function renumber(db: OctaviaState, listenerId: Row["parent"], moved?: Row): void {
  const order = db.tables.l7policies
    .by("parent", String(listenerId))
    .filter(({ id }) => id !== moved?.id)
    .sort((a, b) => Number(a.position) - Number(b.position));
  if (moved) order.splice(Number(moved.position) - 1, 0, moved);
  for (const [index, { id }] of order.entries()) db.tables.l7policies.update(id, { position: index + 1 });
}

export function deletePolicy(db: OctaviaState, policy: Row): void {
  for (const { id } of db.children("rules", policy)) db.tables.rules.delete(id);
  db.tables.l7policies.delete(policy.id);
  renumber(db, policy.parent);
}

export const policies: Collection = {
  plural: "l7policies",
  singular: "l7policy",
  attributes: {
    ...DESCRIBED,
    listener_id: fixed(required(uuid)),
    action: required(v.picklist(["REJECT", ...Object.keys(TARGETS)])),
    position: optional(between(1), LAST),
    redirect_pool_id: optional(uuid),
    redirect_url: optional(url),
    redirect_prefix: optional(url),
    redirect_http_code: optional(v.picklist([301, 302, 303, 307, 308])),
  },
  view: (db, row) => ({ rules: references(db.children("rules", row)) }),
  create(ctx, values) {
    const { db, caller } = ctx;
    const listener = db.find("listeners", values.listener_id, caller);
    const target = redirection(ctx, listener, values);
    db.lock(listener.root);
    const row = db.add("l7policies", { ...values, ...target, ...inside(listener) });
    renumber(db, listener.id, row);
    return row;
  },
  update(ctx, { id, root, parent }, changes) {
    const { db } = ctx;
    const target = redirection(ctx, db.find("listeners", parent), changes);
    db.lock(root);
    const row = db.change("l7policies", id, { ...changes, ...target });
    renumber(db, parent, row);
    return row;
  },
  remove({ db }, row) {
    db.lock(row.root);
    db.remove("l7policies", row.id, (policy) => deletePolicy(db, policy));
  },
};

function checkRule({ type, compare_type, key }: Json): void {
  const refuse = (why: string): Error => fault(400, `Error parsing L7Rule: ${why}`);
  if (!key && ["HEADER", "COOKIE", "SSL_DN_FIELD"].includes(String(type))) throw refuse("L7 rule type requires a key");
  if (type === "FILE_TYPE" && compare_type !== "REGEX" && compare_type !== "EQUAL_TO") {
    throw refuse("invalid comparison type for rule type");
  }
}

const line = v.pipe(text, v.regex(/^[^\r\n]*$/));

export const rules: Collection = {
  plural: "rules",
  singular: "rule",
  under: "l7policies",
  attributes: {
    ...COMMON,
    type: required(oneOf("HOST_NAME PATH FILE_TYPE HEADER COOKIE SSL_CONN_HAS_CERT SSL_VERIFY_RESULT SSL_DN_FIELD")),
    compare_type: required(oneOf("REGEX STARTS_WITH ENDS_WITH CONTAINS EQUAL_TO")),
    key: optional(line),
    value: required(v.pipe(line, v.minLength(1))),
    invert: flag,
  },
  create({ db }, values, parent) {
    const policy = db.find("l7policies", parent?.id);
    checkRule(values);
    db.lock(policy.root);
    return db.add("rules", { ...values, ...inside(policy) });
  },
  update({ db }, row, changes) {
    checkRule({ ...row, ...changes });
    db.lock(row.root);
    return db.change("rules", row.id, changes);
  },
};
