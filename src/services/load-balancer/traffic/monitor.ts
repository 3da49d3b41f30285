import { part } from "../../../kit/part.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import { between } from "../../../kit/text-fields.ts";
import { int, ref, string } from "../../../schema/field.ts";
import { monitors, pools } from "../api.ts";
import { adminStateUp, childTimeouts, tenantId } from "../fields.ts";
import { queued, rootOfPool } from "../queue.ts";
import { octaviaUsage } from "../usage.ts";

const seconds = between(0, 2 ** 31 - 1);

const parent = part(monitors, {
  fields: { pool_id: ref(pools, "The pool whose members it checks.").required().forceNew() },
  createBody: ({ want }) => ({ pool_id: want.pool_id }),
  read: (row, { known }) => ({ pool_id: row.pools[0]?.id ?? known.pool_id }),
});

const asNumber = (version: string | undefined): number | undefined => (version ? Number(version) : undefined);

const virtualHost = part(monitors, {
  fields: {
    http_version: string("The HTTP version of a check.").oneOf("1.0", "1.1"),
    domain_name: string("The `Host` header of a check. It needs HTTP 1.1."),
  },
  rules: { domain_name: (want) => !!want.domain_name && want.http_version !== "1.1" && 'needs http_version = "1.1"' },
  createBody: ({ want }) => ({ http_version: asNumber(want.http_version), domain_name: want.domain_name }),
  // Octavia refuses empty text for either.
  updateBody: ({ want }) => ({
    http_version: asNumber(want.http_version) ?? null,
    domain_name: want.domain_name ?? null,
  }),
  read: ({ http_version, domain_name }) => ({
    http_version: http_version ? Number(http_version).toFixed(1) : undefined,
    domain_name: domain_name ? String(domain_name) : undefined,
  }),
});

function onlyForHttp(type: string, value: string | undefined): string | false {
  return value !== undefined && !/^HTTPS?$/.test(type) && "is only for the types HTTP and HTTPS";
}

export const monitor = queued(
  restResource("openstack_lb_monitor_v2", monitors, {
    doc: "The health check of a pool's members.",
    usage: octaviaUsage("monitor"),
    fields: {
      name: string("Its name."),
      type: string("The kind of check.")
        .oneOf("HTTP", "HTTPS", "PING", "SCTP", "TCP", "TLS-HELLO", "UDP-CONNECT")
        .required()
        .forceNew(),
      delay: int("The seconds between checks.").check(seconds).required(),
      timeout: int("The seconds to wait for an answer.").check(seconds).required(),
      max_retries: int("How many checks must pass for a member to be up.").check(between(1, 10)).required(),
      max_retries_down: int("How many checks must fail for a member to be down.").check(between(1, 10)).auto(),
      url_path: string("The path that an HTTP check asks for.").auto(),
      http_method: string("The method of an HTTP check.")
        .oneOf("CONNECT", "DELETE", "GET", "HEAD", "OPTIONS", "PATCH", "POST", "PUT", "TRACE")
        .auto(),
      expected_codes: string("The healthy HTTP statuses: `200`, `200,202` or `200-204`.").auto(),
      admin_state_up: adminStateUp,
      tenant_id: tenantId,
    },
    rules: {
      url_path: (want) => onlyForHttp(want.type, want.url_path),
      http_method: (want) => onlyForHttp(want.type, want.http_method),
      expected_codes: (want) => onlyForHttp(want.type, want.expected_codes),
    },
    timeouts: childTimeouts,
    identity: {
      format: "<monitor id>[/<pool id>]",
      // The monitor itself names its pool.
      parse: (text) => ({ id: text.split("/")[0] ?? "" }),
    },
  })
    .with(parent)
    .with(virtualHost),
  (cloud, { pool_id }) => rootOfPool(cloud, pool_id),
).findBy([["pool_id"]], { values: (row) => ({ pool_id: row.pools[0]?.id }) });
