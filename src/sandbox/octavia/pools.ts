import * as v from "valibot";
import { isObject, type Json } from "../core/json.ts";
import {
  address,
  DESCRIBED,
  fixed,
  flag,
  oneOf,
  optional,
  required,
  TLS,
  text,
  uuid,
  withTlsDefaults,
} from "./attributes.ts";
import { type Collection, inside } from "./collection.ts";
import { fault, invalid } from "./errors.ts";
import { checkProtocols, transport } from "./protocols.ts";
import { type OctaviaState, type Row, references } from "./state.ts";

const persistence = v.strictObject({
  type: oneOf("SOURCE_IP HTTP_COOKIE APP_COOKIE"),
  cookie_name: v.nullish(v.pipe(text, v.regex(/^[^\s,;\\]+$/)), null),
  persistence_timeout: v.nullish(v.number(), null),
  persistence_granularity: v.nullish(address, null),
});

function checkPersistence(
  protocol: unknown,
  { type, cookie_name, persistence_timeout, persistence_granularity }: Json,
): void {
  if (transport(protocol) !== "TCP") {
    if (type !== "SOURCE_IP")
      throw invalid(`Session persistence of type ${type} is not supported for ${protocol} protocol pools.`);
  } else if (persistence_timeout || persistence_granularity) {
    throw invalid("persistence_timeout and persistence_granularity is only for UDP and SCTP protocol pools.");
  }
  if (cookie_name && type !== "APP_COOKIE") {
    throw invalid('Field "cookie_name" can only be specified with session persistence of type "APP_COOKIE".');
  }
  if (!cookie_name && type === "APP_COOKIE") {
    throw invalid('Field "cookie_name" must be specified when using the "APP_COOKIE" session persistence type.');
  }
}

function settle(values: Json): Json {
  if (isObject(values.session_persistence)) checkPersistence(values.protocol, values.session_persistence);
  if (values.crl_container_ref && !values.ca_tls_container_ref) {
    throw invalid("A CA certificate reference is required to specify a revocation list.");
  }
  return values.tls_enabled ? withTlsDefaults(values) : values;
}

function redirectsTo(db: OctaviaState, pool: Row): Row[] {
  return db.tables.l7policies.by("root", pool.root).filter((policy) => policy.redirect_pool_id === pool.id);
}

function defaultFor(db: OctaviaState, pool: Row): Row[] {
  return db.tables.listeners.by("root", pool.root).filter((listener) => listener.default_pool_id === pool.id);
}

export const pools: Collection = {
  plural: "pools",
  singular: "pool",
  attributes: {
    ...DESCRIBED,
    ...TLS,
    listener_id: fixed(optional(uuid)),
    loadbalancer_id: fixed(optional(uuid)),
    protocol: fixed(required(oneOf("TCP HTTP HTTPS PROXY PROXYV2 UDP SCTP"))),
    lb_algorithm: required(oneOf("ROUND_ROBIN LEAST_CONNECTIONS SOURCE_IP SOURCE_IP_PORT")),
    session_persistence: optional(persistence),
    tls_container_ref: optional(text),
    ca_tls_container_ref: optional(text),
    crl_container_ref: optional(text),
    tls_enabled: flag,
  },
  hidden: ["listener_id", "loadbalancer_id"],
  view(db, row) {
    const users = [...defaultFor(db, row).map(({ id }) => id), ...redirectsTo(db, row).map(({ parent }) => parent)];
    return {
      loadbalancers: [{ id: row.root }],
      listeners: [...new Set(users)].map((id) => ({ id })),
      members: references(db.children("members", row)),
      healthmonitor_id: db.children("healthmonitors", row)[0]?.id ?? null,
    };
  },
  create({ db, caller }, values) {
    const listener = values.listener_id ? db.find("listeners", values.listener_id, caller) : undefined;
    const root = listener?.root ?? values.loadbalancer_id;
    if (!root) throw invalid("Must provide at least one of: loadbalancer_id, listener_id");
    const balancer = db.find("loadbalancers", root, caller);
    if (listener) checkProtocols(listener.protocol, values.protocol);
    const settled = settle(values);
    if (listener?.default_pool_id) throw fault(409, "This listener already has a default pool");
    db.lock(balancer.id);
    const pool = db.add("pools", { ...settled, loadbalancer_id: root, ...inside(balancer) });
    if (listener) db.change("listeners", listener.id, { default_pool_id: pool.id });
    return pool;
  },
  update({ db }, row, changes) {
    const merged = { ...row, ...changes };
    // Unlike the versions and the ciphers, the protocols get no default in an update.
    const settled = { ...settle(merged), alpn_protocols: merged.alpn_protocols };
    db.lock(row.root);
    return db.change("pools", row.id, settled);
  },
  remove({ db }, row) {
    const [policy] = redirectsTo(db, row);
    if (policy) throw fault(409, `Pool ${row.id} is in use by L7 policy ${policy.id}`);
    db.lock(row.root);
    db.remove("pools", row.id, () => {
      for (const { id } of defaultFor(db, row)) db.tables.listeners.update(id, { default_pool_id: null });
      for (const plural of ["members", "healthmonitors"] as const) {
        for (const { id } of db.children(plural, row)) db.tables[plural].delete(id);
      }
    });
  },
};
