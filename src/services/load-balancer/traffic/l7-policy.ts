import type { Body } from "../../../cloud/rest/collection.ts";
import { part } from "../../../kit/part.ts";
import { plainBody } from "../../../kit/plain.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import { int, ref, string } from "../../../schema/field.ts";
import type { State } from "../../../schema/inferred.ts";
import type { Check } from "../../../schema/spec.ts";
import { l7Policies, listeners, pools } from "../api.ts";
import { adminStateUp, childTimeouts, tenantId } from "../fields.ts";
import { queued, rootOfListener } from "../queue.ts";
import { octaviaUsage } from "../usage.ts";
import { keyword } from "./keyword.ts";
import { askedPositions, position } from "./l7-position.ts";

const webAddress: Check<string> = (text) =>
  /^https?:\/\/./i.test(text) ? undefined : 'must be a URL such as "https://example.org"';

const outcomeFields = {
  action: keyword("What to do with a match.", "REDIRECT_TO_POOL", "REDIRECT_TO_URL", "REDIRECT_PREFIX", "REJECT"),
  redirect_pool_id: ref(pools, "The pool, for `REDIRECT_TO_POOL`."),
  redirect_url: string("The URL, for `REDIRECT_TO_URL`.").check(webAddress),
  redirect_prefix: string("What goes before the request's path, for `REDIRECT_PREFIX`.").check(webAddress),
  redirect_http_code: int("The status of a redirect to a URL or prefix.")
    .oneOf(301, 302, 303, 307, 308)
    .whenEmpty({ zero: "unset" })
    .auto()
    .follows("action"),
};
type Outcome = State<typeof outcomeFields>;

/** Given a target that does not fit the action, Octavia changes the action. */
function targetOf(action: string, want: Outcome, target: string | undefined): string | false {
  const needed = want.action.toUpperCase() === action;
  return needed ? !target && `is required for the action ${action}` : !!target && `is only for the action ${action}`;
}

/** It is always sent whole: a new target without a status would reset that to 302. */
const outcomeBody = (want: Outcome): Body => plainBody(outcomeFields, want);
const text = (value: unknown): string | undefined => (value ? String(value) : undefined);

const outcome = part(l7Policies, {
  fields: outcomeFields,
  rules: {
    redirect_pool_id: (want) => targetOf("REDIRECT_TO_POOL", want, want.redirect_pool_id),
    redirect_url: (want) => targetOf("REDIRECT_TO_URL", want, want.redirect_url),
    redirect_prefix: (want) => targetOf("REDIRECT_PREFIX", want, want.redirect_prefix),
    redirect_http_code: (want) =>
      !!want.redirect_http_code &&
      !/URL|PREFIX/i.test(want.action) &&
      "is only for the actions REDIRECT_TO_URL and REDIRECT_PREFIX",
  },
  plan(draft) {
    // `converge` keeps what a stack omits, but the former action's target cannot stay.
    if (!draft.changed("action")) return;
    for (const name of ["redirect_pool_id", "redirect_url", "redirect_prefix"] as const)
      draft.set(name, draft.config[name]);
  },
  createBody: ({ want }) => outcomeBody(want),
  updateBody: ({ want }) => outcomeBody(want),
  read: (row) => ({
    action: String(row.action),
    redirect_pool_id: text(row.redirect_pool_id),
    redirect_url: text(row.redirect_url),
    redirect_prefix: text(row.redirect_prefix),
    redirect_http_code: Number(row.redirect_http_code) || undefined,
  }),
});

export const l7Policy = queued(
  restResource("openstack_lb_l7policy_v2", l7Policies, {
    doc: "What a listener does with the requests that match all of some L7 rules.",
    usage: octaviaUsage("l7Policy"),
    fields: {
      name: string("Its name."),
      description: string("Its description."),
      listener_id: ref(listeners, "Its listener.").required().forceNew(),
      admin_state_up: adminStateUp,
      tenant_id: tenantId,
    },
    timeouts: childTimeouts,
  })
    .with(outcome)
    .with(position)
    .override((base) => ({
      async create(op) {
        const asked = await askedPositions(op.cloud);
        const id = await base.create(op);
        if (op.want.position) asked.set(id, op.want.position);
        return id;
      },
    })),
  (cloud, { listener_id }) => rootOfListener(cloud, listener_id),
).findBy([["name", "listener_id"]]);
