import * as v from "valibot";
import { block, isAddress, isCidr, networkOf } from "../core/ip.ts";
import type { Json } from "../core/json.ts";
import {
  between,
  DESCRIBED,
  fixed,
  flag,
  oneOf,
  optional,
  portNumber,
  required,
  TLS,
  text,
  uuid,
  withTlsDefaults,
} from "./attributes.ts";
import { type Collection, inside } from "./collection.ts";
import { fault, invalid, invalidOption } from "./errors.ts";
import { deletePolicy } from "./l7.ts";
import { checkPool, POOL_PROTOCOLS, transport } from "./protocols.ts";
import { type Context, type Row, references } from "./state.ts";

const HEADERS = ["X-Forwarded-For", "X-Forwarded-Port", "X-Forwarded-Proto"];
const TLS_HEADERS = "Verify Has-Cert DN CN SHA1 Not-Before Not-After"
  .split(" ")
  .map((name) => `X-SSL-Client-${name}`)
  .concat("X-SSL-Issuer");
const cidr = v.pipe(
  v.custom<string>((given) => isAddress(given) || isCidr(given), "Value should be IPv4 or IPv6 CIDR format"),
  v.transform(networkOf),
);

function checkHeaders({ protocol, insert_headers }: Json): void {
  const terminated = protocol === "TERMINATED_HTTPS";
  for (const [name, value] of Object.entries(insert_headers as Json)) {
    if (!terminated && protocol !== "HTTP") throw invalidOption("insert-headers", `a ${protocol} protocol listener.`);
    if (![...HEADERS, ...(terminated ? TLS_HEADERS : [])].includes(name)) throw invalidOption(name, "insert_headers");
    if (!/^(true|false)$/i.test(String(value))) throw invalidOption(value, name);
  }
}

function checkTls(values: Json): void {
  const certified = values.default_tls_container_ref || (values.sni_container_refs as string[]).length > 0;
  if (values.protocol === "TERMINATED_HTTPS") {
    if (!certified)
      throw invalid(
        "An SNI or default certificate container reference must be provided for TERMINATED_HTTPS listeners.",
      );
  } else if (certified || values.client_ca_tls_container_ref) {
    throw invalid(`Certificate container references are not allowed on ${values.protocol} protocol listeners.`);
  } else if (values.hsts_max_age !== null) {
    throw invalid("The HSTS feature can only be used for listeners using the TERMINATED_HTTPS protocol.");
  }
  if (
    !values.client_ca_tls_container_ref &&
    (values.client_authentication !== "NONE" || values.client_crl_container_ref)
  ) {
    throw invalid("Client authentication and revocation lists require a client CA container reference.");
  }
  if (values.hsts_max_age === null && (values.hsts_include_subdomains || values.hsts_preload)) {
    throw invalid(
      "HSTS configuration options hsts_include_subdomains and hsts_preload only make sense if hsts_max_age is set as well.",
    );
  }
}

function checkCidrs(balancer: Row, cidrs: string[]): void {
  if (cidrs.length > 0 && (balancer.vip_sg_ids as string[]).length > 0) {
    throw invalid("Allowed CIDRs are not allowed when using custom VIP Security Groups.");
  }
  const vips = [balancer.vip_address, ...(balancer.additional_vips as Json[]).map((vip) => vip.ip_address)];
  const stray = cidrs.find((allowed) => !vips.some((vip) => block(String(vip)).version === block(allowed).version));
  if (stray) throw invalid(`CIDR ${stray} IP version incompatible with all VIPs ${vips} IP version.`);
}

function settle(ctx: Context, balancer: Row, values: Json): Json {
  const cidrs = (values.allowed_cidrs ?? []) as string[];
  checkHeaders(values);
  checkTls(values);
  checkCidrs(balancer, cidrs);
  if (values.default_pool_id) checkPool(ctx, values.default_pool_id, balancer.id, values.protocol);
  ctx.db.lock(balancer.id);
  const settled = { ...values, allowed_cidrs: cidrs.length > 0 ? cidrs.toSorted() : null };
  return values.protocol === "TERMINATED_HTTPS" ? withTlsDefaults(settled) : settled;
}

export const listeners: Collection = {
  plural: "listeners",
  singular: "listener",
  attributes: {
    ...DESCRIBED,
    ...TLS,
    loadbalancer_id: fixed(required(uuid)),
    protocol: fixed(required(v.picklist(Object.keys(POOL_PROTOCOLS)))),
    protocol_port: fixed(required(portNumber)),
    connection_limit: optional(between(-1), -1),
    default_pool_id: optional(uuid),
    default_tls_container_ref: optional(text),
    sni_container_refs: optional(v.array(text), []),
    insert_headers: optional(v.record(v.string(), text), {}),
    timeout_client_data: optional(between(0), 50000),
    timeout_member_connect: optional(between(0), 5000),
    timeout_member_data: optional(between(0), 50000),
    timeout_tcp_inspect: optional(between(0), 0),
    client_ca_tls_container_ref: optional(text),
    client_authentication: optional(oneOf("NONE OPTIONAL MANDATORY"), "NONE"),
    client_crl_container_ref: optional(text),
    allowed_cidrs: optional(v.array(cidr)),
    hsts_max_age: optional(between(0)),
    hsts_include_subdomains: flag,
    hsts_preload: flag,
  },
  hidden: ["loadbalancer_id"],
  view: (db, row) => ({ loadbalancers: [{ id: row.root }], l7policies: references(db.children("l7policies", row)) }),
  create(ctx, values) {
    const { db, caller } = ctx;
    const { protocol, protocol_port } = values;
    const balancer = db.find("loadbalancers", values.loadbalancer_id, caller);
    const settled = settle(ctx, balancer, values);
    const clashes = (other: Row): boolean =>
      other.protocol_port === protocol_port && transport(other.protocol) === transport(protocol);
    if (db.children("listeners", balancer).some(clashes)) {
      throw fault(
        409,
        `Another Listener on this Load Balancer is already using protocol ${protocol} and protocol_port ${protocol_port}`,
      );
    }
    return db.add("listeners", { ...settled, ...inside(balancer) });
  },
  update: (ctx, row, changes) =>
    ctx.db.change("listeners", row.id, settle(ctx, ctx.db.find("loadbalancers", row.root), { ...row, ...changes })),
  remove({ db }, row) {
    db.lock(row.root);
    db.remove("listeners", row.id, () => {
      for (const policy of db.children("l7policies", row)) deletePolicy(db, policy);
    });
  },
};
