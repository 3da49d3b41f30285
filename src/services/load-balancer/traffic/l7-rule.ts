import { part } from "../../../kit/part.ts";
import { plainBody } from "../../../kit/plain.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import { bool, ref, string } from "../../../schema/field.ts";
import { l7Policies, l7Rules } from "../api.ts";
import { adminStateUp, childTimeouts, tenantId } from "../fields.ts";
import { queued, rootOfPolicy } from "../queue.ts";
import { octaviaUsage } from "../usage.ts";
import { keyword } from "./keyword.ts";

const KEYED = ["COOKIE", "HEADER", "SSL_DN_FIELD"] as const;
const UNKEYED = ["FILE_TYPE", "HOST_NAME", "PATH", "SSL_CONN_HAS_CERT", "SSL_VERIFY_RESULT"] as const;

const fields = {
  type: keyword("The part of a request to look at.", ...KEYED, ...UNKEYED),
  compare_type: keyword("How to compare it.", "CONTAINS", "STARTS_WITH", "ENDS_WITH", "EQUAL_TO", "REGEX"),
  key: string("The name of the cookie, header or certificate field."),
};

const comparison = part(l7Rules, {
  fields,
  rules: {
    key: ({ type, key }) =>
      KEYED.some((keyed) => keyed === type.toUpperCase())
        ? !key && `is required for the type ${type}`
        : !!key && `is only for the types ${KEYED.join(", ")}`,
  },
  plan(draft) {
    // `converge` keeps what a stack omits, but the former type's key cannot stay.
    if (draft.changed("type")) draft.set("key", draft.config.key);
  },
  createBody: ({ want }) => plainBody(fields, want),
  updateBody: ({ want }) => ({ key: null, ...plainBody(fields, want) }),
  read: ({ type, compare_type, key }) => ({
    type: String(type),
    compare_type: String(compare_type),
    key: key ? String(key) : undefined,
  }),
});

/** A rule's row names neither parent. */
const parents = part(l7Rules, {
  fields: { listener_id: string("Its policy's listener.").computed() },
  uses: { l7policy_id: string("The rule's policy.").required() },
  read: async (_row, { cloud, known }) => ({
    listener_id: known.listener_id ?? (await cloud.require(l7Policies, known.l7policy_id ?? "")).listener_id,
  }),
});

export const l7Rule = queued(
  restResource("openstack_lb_l7rule_v2", l7Rules, {
    doc: "A condition that a request must meet for an L7 policy to apply.",
    usage: octaviaUsage("l7Rule"),
    fields: {
      l7policy_id: ref(l7Policies, "Its policy.").required().forceNew().providerOnly(),
      value: string("What to compare with.").required(),
      invert: bool("Whether it matches when the comparison fails.").default(false),
      admin_state_up: adminStateUp,
      tenant_id: tenantId,
    },
    rules: { value: ({ value }) => !value && "must not be empty" },
    timeouts: childTimeouts,
  })
    .with(comparison)
    .with(parents),
  (cloud, { l7policy_id }) => rootOfPolicy(cloud, l7policy_id),
).findBy([["l7policy_id", "type", "compare_type", "value"]], { also: ["key"] });
