import * as v from "valibot";
import type { Json } from "../core/json.ts";
import { between, fixed, NAMED, oneOf, optional, required, text, uuid } from "./attributes.ts";
import { type Collection, inside } from "./collection.ts";
import { fault, invalid, invalidOption } from "./errors.ts";
import { transport } from "./protocols.ts";

const HTTP_DEFAULTS = { http_method: "GET", url_path: "/", expected_codes: "200" };
const DATAGRAM_TYPES = ["UDP-CONNECT", "SCTP"];

function withDefaults(values: Json): Json {
  const complete = { ...values };
  const http = values.type === "HTTP" || values.type === "HTTPS";
  for (const [key, fallback] of Object.entries(HTTP_DEFAULTS)) {
    if (http) complete[key] ??= fallback;
    else if (values[key]) throw invalidOption(key, `health monitors of type ${values.type}`);
  }
  if (values.domain_name && values.http_version !== 1.1) {
    throw invalid("'http_version' must be 1.1 when 'domain_name' is provided.");
  }
  return complete;
}

function checkType(type: string, protocol: unknown): void {
  const fits =
    transport(protocol) === "TCP" ? !DATAGRAM_TYPES.includes(type) : [...DATAGRAM_TYPES, "TCP", "HTTP"].includes(type);
  if (!fits) throw invalid(`The ${type} type is not supported for pools of type ${protocol}.`);
}

export const monitors: Collection = {
  plural: "healthmonitors",
  singular: "healthmonitor",
  attributes: {
    ...NAMED,
    pool_id: fixed(required(uuid)),
    type: fixed(required(oneOf("HTTP HTTPS PING TCP TLS-HELLO UDP-CONNECT SCTP"))),
    delay: required(between(0)),
    timeout: required(between(0)),
    max_retries: required(between(1, 10)),
    max_retries_down: optional(between(1, 10), 3),
    http_method: optional(oneOf("GET HEAD POST PUT DELETE TRACE OPTIONS CONNECT PATCH")),
    url_path: optional(v.pipe(v.string(), v.regex(/^\/\S*$/))),
    expected_codes: optional(v.pipe(text, v.regex(/^\d{3}((\s*,\s*\d{3})*|-\d{3})$/))),
    http_version: optional(v.picklist([1, 1.1])),
    domain_name: optional(v.pipe(text, v.minLength(1))),
  },
  hidden: ["pool_id"],
  view: (_, row) => ({ pools: [{ id: row.parent }] }),
  create({ db, caller }, values) {
    const pool = db.find("pools", values.pool_id, caller);
    checkType(String(values.type), pool.protocol);
    db.lock(pool.root);
    const complete = withDefaults(values);
    if (db.children("healthmonitors", pool).length > 0) throw fault(409, "This pool already has a health monitor");
    return db.add("healthmonitors", { ...complete, ...inside(pool) });
  },
  update({ db }, row, changes) {
    const complete = withDefaults({ ...row, ...changes });
    db.lock(row.root);
    return db.change("healthmonitors", row.id, complete);
  },
};
