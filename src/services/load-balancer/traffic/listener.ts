import { ipPrefix } from "../../../kit/addresses.ts";
import { allTags } from "../../../kit/default-tags.ts";
import { apiVersion } from "../../../kit/features.ts";
import { part } from "../../../kit/part.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import { between } from "../../../kit/text-fields.ts";
import { type Field, int, ref, string } from "../../../schema/field.ts";
import { listeners, loadBalancers, pools } from "../api.ts";
import { adminStateUp, childTimeouts, tags, tenantId } from "../fields.ts";
import { queued } from "../queue.ts";
import { octaviaUsage } from "../usage.ts";
import { alpn, clientAuthentication, hsts, tlsFields, tlsVersions } from "./listener-tls.ts";

const MAX_INT = 2 ** 31 - 1;

function milliseconds(what: string): Field<number, "auto"> {
  return int(`The milliseconds ${what}.`).check(between(0, MAX_INT)).auto();
}

const parent = part(listeners, {
  fields: { loadbalancer_id: ref(loadBalancers, "Its load balancer.").required().forceNew() },
  createBody: ({ want }) => ({ loadbalancer_id: want.loadbalancer_id }),
  read: (row, { known }) => ({ loadbalancer_id: row.loadbalancers[0]?.id ?? known.loadbalancer_id }),
});

export const listener = queued(
  restResource("openstack_lb_listener_v2", listeners, {
    doc: "A port on which a load balancer accepts traffic.",
    usage: octaviaUsage("listener"),
    fields: {
      name: string("Its name.").auto().whenEmpty({ zero: "clears" }),
      description: string("Its description."),
      protocol: string("The protocol that clients speak.")
        .oneOf("TCP", "UDP", "SCTP", "HTTP", "HTTPS", "TERMINATED_HTTPS", "PROMETHEUS")
        .required()
        .forceNew(),
      protocol_port: int("The port that clients reach.").check(between(1, 65535)).required().forceNew(),
      default_pool_id: ref(pools, "The pool for traffic that no L7 policy takes.").auto(),
      connection_limit: int("The most connections at once; -1 for no limit.").check(between(-1, MAX_INT)).auto(),
      timeout_client_data: milliseconds("that a client may stay idle"),
      timeout_member_connect: milliseconds("that connecting to a member may take"),
      timeout_member_data: milliseconds("that a member may stay idle"),
      timeout_tcp_inspect: milliseconds("to wait for more packets when inspecting content"),
      insert_headers: string('Headers to add to requests, such as `X-Forwarded-For = "true"`.').map(),
      allowed_cidrs: ipPrefix("The only ranges that may connect. Without any, all may.")
        .list()
        .needs(apiVersion("load-balancer", "2.12"))
        .unordered(),
      ...tlsFields,
      admin_state_up: adminStateUp,
      tenant_id: tenantId,
      tags,
      all_tags: allTags,
    },
    timeouts: childTimeouts,
  })
    .with(parent)
    .with(clientAuthentication)
    .with(tlsVersions)
    .with(alpn)
    .with(hsts),
  (_cloud, { loadbalancer_id }) => loadbalancer_id,
).findBy(
  [
    ["name", "loadbalancer_id"],
    ["loadbalancer_id", "protocol", "protocol_port"],
  ],
  { values: (row) => ({ loadbalancer_id: row.loadbalancers[0]?.id }) },
);
