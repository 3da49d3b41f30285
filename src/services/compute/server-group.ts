import type { Collection } from "../../cloud/rest/collection.ts";
import { apiVersion } from "../../kit/features.ts";
import { plainValues } from "../../kit/plain.ts";
import { listedOnce, listedRow } from "../../kit/rest-listing.ts";
import { onlyMatch } from "../../kit/search.ts";
import { one } from "../../kit/usage.ts";
import { valueSpecs } from "../../kit/value-specs.ts";
import { dataSource, resource } from "../../schema/definition.ts";
import { block, int, string } from "../../schema/field.ts";
import { BY_ID } from "../../schema/identity.ts";
import type { Seen } from "../../schema/inferred.ts";
import type { Fields } from "../../schema/spec.ts";
import { isBlank, isUnknown, NOT_READ } from "../../schema/values.ts";
import { serverGroups } from "./api.ts";
import { atNewest } from "./key-pair-api.ts";
import { quotas } from "./usage.ts";

type ServerGroup = typeof serverGroups extends Collection<infer R> ? R : never;

const WITH_RULES = ["2.64"];

const policy = string("Where its servers run, relative to each other. Give exactly one.");
const mostPerHost = int("How many of its servers may share a host. Nova's default is 1.");
const RULES_DOC = "Limits for the `anti-affinity` policy.";

const shown = {
  name: string("Its name.").required(),
  policies: policy.list().computed(),
  rules: block(RULES_DOC, { max_server_per_host: mostPerHost.computed() }).list().computed(),
  members: string("The ids of its servers.").list().computed(),
};

function show({ name, members, policy, policies, rules }: ServerGroup): Seen<typeof shown> {
  return {
    name,
    members,
    policies: policy ? [policy] : policies,
    rules: rules ? [{ max_server_per_host: Number(rules.max_server_per_host ?? 0) }] : NOT_READ,
  };
}

export const serverGroup = resource("openstack_compute_servergroup_v2", {
  doc: "A group of servers that Nova keeps together or apart. A server joins it through `scheduler_hints`.",
  usage: [one(quotas.serverGroups)],
  fields: {
    name: shown.name.forceNew(),
    policies: policy
      .oneOf("affinity", "anti-affinity", "soft-affinity", "soft-anti-affinity")
      .list()
      .check((policies) => (policies.length > 1 ? "must hold exactly one policy" : undefined))
      .whenEmpty({ omitted: "keeps" })
      .forceNew(),
    rules: block(RULES_DOC, {
      max_server_per_host: mostPerHost
        .whenEmpty({ zero: "unset" })
        .check((most) => (most < 1 ? "must be at least 1" : undefined))
        .needs(apiVersion("compute", "2.64")),
    })
      .list()
      .items({ max: 1 })
      .auto()
      .forceNew(),
    members: shown.members,
    ...valueSpecs.fields,
  },
  rules: {
    rules: ({ rules, policies }) =>
      rules[0]?.max_server_per_host !== undefined &&
      policies.some((policy) => policy !== "anti-affinity") &&
      "can only be used with the anti-affinity policy",
  },
  collection: serverGroups,
  identity: BY_ID,
  keys: { by: [["name"]] },
  async *list(op) {
    for (const row of await listedOnce(op, serverGroups)) yield listedRow(serverGroups, row, { name: row.name });
  },
  plan(draft) {
    const { prior, config } = draft;
    if (!prior && isBlank(config.policies) && isBlank(config.value_specs)) {
      draft.refuse("policies", "must hold exactly one policy");
    }
    // Spelling out Nova's default must not replace the group, and with it every server in it.
    const asked = isUnknown(config.rules) ? undefined : config.rules[0];
    if (!prior || !asked || isUnknown(asked)) return;
    if ((asked.max_server_per_host ?? 1) === (prior.rules[0]?.max_server_per_host ?? 1)) draft.keep("rules");
  },
  async create(op) {
    const { name, policies, rules } = op.want;
    const placement = rules[0]?.max_server_per_host ? { policy: policies[0], rules: rules[0] } : { policies };
    const body = { name, ...(policies.length > 0 && placement), ...(await valueSpecs.createBody?.(op)) };
    return (await op.cloud.create(serverGroups, body)).id;
  },
  async read({ cloud, id }) {
    const row = await atNewest(serverGroups, WITH_RULES, (groups) => cloud.get(groups, id));
    return row && { ...show(row), value_specs: NOT_READ };
  },
  delete: ({ cloud, id }) => cloud.delete(serverGroups, id),
});

const details = {
  user_id: string("The user who created it.").computed(),
  project_id: string("The project that owns it.").computed(),
  metadata: string("Its metadata, which Nova leaves empty.").map().computed(),
};

export const serverGroupLookup = dataSource<Fields>("openstack_compute_servergroup_v2", {
  doc: "Finds one server group by its name.",
  fields: { ...shown, ...details },
  async read({ cloud, want }) {
    const rows = await atNewest(serverGroups, WITH_RULES, (groups) => cloud.list(groups));
    const matches = rows.filter(({ name }) => name === want.name);
    const row = await onlyMatch(serverGroups.name, matches, want, async () => rows);
    return { ...plainValues(details, row), ...show(row), id: row.id };
  },
});
