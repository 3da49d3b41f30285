import * as v from "valibot";
import { allTags } from "../../kit/default-tags.ts";
import { apiVersion } from "../../kit/features.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { block, bool, ref, string } from "../../schema/field.ts";
import { privateEntry } from "../../schema/private-state.ts";
import { NOT_READ, type Values } from "../../schema/values.ts";
import { description, name } from "../network/common.ts";
import { listeners, loadBalancers, type Pool, pools } from "./api.ts";
import { ALPN_PROTOCOLS, adminStateUp, childTimeouts, secrets, TLS_VERSIONS, tags, tenantId } from "./fields.ts";
import { inTurn, queued, rootOfListener, rootOfPool } from "./queue.ts";
import { choicesOf, withDefault } from "./tls-choices.ts";
import { octaviaUsage } from "./usage.ts";

/** The load balancer of a pool that was imported under its listener. */
const importedRoot = privateEntry("root", v.string());

const parent = part(pools, {
  fields: {
    loadbalancer_id: ref(loadBalancers, "The load balancer that it belongs to.")
      .forceNew()
      .conflicts("listener_id")
      .whenEmpty({ stored: "null" }),
    listener_id: ref(listeners, "The listener whose default pool it becomes.").forceNew().whenEmpty({ stored: "null" }),
  },
  rules: {
    loadbalancer_id: (want) => !(want.loadbalancer_id || want.listener_id) && "is required, unless listener_id is set",
  },
  createBody: ({ want }) => ({ loadbalancer_id: want.loadbalancer_id, listener_id: want.listener_id }),
  // An import cannot tell whether the configuration names the listener or the load balancer. It records the listener if
  // there is one, and the plan accepts either.
  plan(draft) {
    const root = importedRoot.get(draft.privateState);
    if (root && draft.config.loadbalancer_id === root) draft.keep("loadbalancer_id", "listener_id");
  },
  read({ loadbalancers: [root], listeners: [listener] }, { known, privateState }) {
    if (known.loadbalancer_id || known.listener_id) return { loadbalancer_id: NOT_READ, listener_id: NOT_READ };
    importedRoot.set(privateState, listener && root?.id);
    return { loadbalancer_id: listener ? undefined : root?.id, listener_id: listener?.id };
  },
});

export const persistenceBlock = block("Sends a client to the same member each time.", {
  type: string("How a client is recognised.").oneOf("SOURCE_IP", "HTTP_COOKIE", "APP_COOKIE").required(),
  cookie_name: string("The application's cookie, for `APP_COOKIE`."),
});

const persistence = part(pools, {
  fields: { persistence: persistenceBlock.list().items({ max: 1 }) },
  rules: {
    persistence: ({ persistence: [wanted] }) =>
      wanted &&
      (wanted.type === "APP_COOKIE") !== Boolean(wanted.cookie_name) &&
      "needs a cookie_name with the type APP_COOKIE, and takes none with another",
  },
  createBody: ({ want }) => ({ session_persistence: want.persistence[0] }),
  updateBody({ want }) {
    const [wanted] = want.persistence;
    return { session_persistence: wanted ? { type: wanted.type, cookie_name: wanted.cookie_name ?? null } : null };
  },
  read: (row) => ({ persistence: row.session_persistence ? [row.session_persistence] : [] }),
});

const tlsVersions = withDefault(
  "tls_versions",
  choicesOf("The TLS versions offered to the members.", TLS_VERSIONS).follows("tls_enabled"),
);

/** Octavia refuses an empty list. Null clears it in an update, and stands for the default in a create. */
const alpn = part(pools, {
  fields: {
    alpn_protocols: string("The ALPN protocols offered to the members. `[]` offers none.")
      .oneOf(...ALPN_PROTOCOLS)
      .set()
      .needs(apiVersion("load-balancer", "2.24"))
      .auto()
      .whenEmpty({ zero: "value" })
      .follows("tls_enabled"),
  },
  uses: { tls_enabled: bool("") },
  createBody: ({ want: { alpn_protocols } }) => (alpn_protocols?.length ? { alpn_protocols } : undefined),
  async afterCreate({ cloud, id, want }) {
    if (!want.tls_enabled || want.alpn_protocols?.length !== 0) return;
    await inTurn(
      cloud,
      await rootOfPool(cloud, id),
      async () => void (await cloud.update(pools, id, { alpn_protocols: null })),
    );
  },
  updateBody: ({ want: { alpn_protocols } }) => ({ alpn_protocols: alpn_protocols?.length ? alpn_protocols : null }),
  read: (row) => ({ alpn_protocols: row.alpn_protocols === undefined ? NOT_READ : (row.alpn_protocols ?? []) }),
});

function parentsOf({ loadbalancers: [root], listeners: [listener] }: Pool): Values {
  return { loadbalancer_id: root?.id ?? null, listener_id: listener?.id ?? null };
}

export const pool = queued(
  restResource("openstack_lb_pool_v2", pools, {
    doc: "A group of members that share a load balancer's traffic.",
    usage: octaviaUsage("pool"),
    fields: {
      name,
      description,
      admin_state_up: adminStateUp,
      tenant_id: tenantId,
      tags,
      all_tags: allTags,
      protocol: string("The protocol spoken to the members.")
        .oneOf("TCP", "UDP", "HTTP", "HTTPS", "PROXY", "PROXYV2", "SCTP")
        .required()
        .forceNew(),
      lb_method: string("How a member is picked.")
        .oneOf("ROUND_ROBIN", "LEAST_CONNECTIONS", "SOURCE_IP", "SOURCE_IP_PORT")
        .api("lb_algorithm")
        .required(),
      tls_enabled: bool("Whether it speaks TLS to the members.").needs(apiVersion("load-balancer", "2.8")),
      tls_container_ref: ref(secrets, "The client certificate shown to the members, as a key manager URL."),
      ca_tls_container_ref: ref(secrets, "The CA that checks the members' certificates, as a key manager URL."),
      crl_container_ref: ref(secrets, "That CA's revocation list, as a key manager URL."),
      tls_ciphers: string("OpenSSL ciphers, separated by colons.")
        .needs(apiVersion("load-balancer", "2.15"))
        .auto()
        .follows("tls_enabled"),
    },
    timeouts: childTimeouts,
  })
    .with(parent)
    .with(persistence)
    .with(tlsVersions)
    .with(alpn),
  // A pool may remain after its listener is deleted, so an existing pool's own row gives the load balancer.
  (cloud, { loadbalancer_id, listener_id }, id) =>
    loadbalancer_id ?? (id ? rootOfPool(cloud, id) : listener_id && rootOfListener(cloud, listener_id)),
).findBy([["name", "loadbalancer_id"], ["listener_id"]], {
  values: parentsOf,
  known: parentsOf,
});
