import { loadBalancerQuotas } from "../../../api/load-balancer-admin.ts";
import type { Cloud } from "../../../cloud/cloud.ts";
import { type Body, unwrap } from "../../../cloud/collection.ts";
import { CloudError } from "../../../cloud/errors.ts";
import { plainBody, plainChanges, plainValues } from "../../../kit/plain.ts";
import { between } from "../../../kit/text-fields.ts";
import { resource } from "../../../schema/definition.ts";
import { type Field, type Fields, int, string } from "../../../schema/field.ts";

const MAX_QUOTA = 2_000_000_000;

function limit(objects: string): Field<number, "auto"> {
  return int(`The most ${objects}; -1 for no limit.`).check(between(-1, MAX_QUOTA)).auto();
}

const limits = {
  loadbalancer: limit("load balancers"),
  listener: limit("listeners"),
  member: limit("members"),
  pool: limit("pools"),
  health_monitor: limit("health monitors").api("healthmonitor"),
  l7_policy: limit("L7 policies").api("l7policy"),
  l7_rule: limit("L7 rules").api("l7rule"),
};

async function setLimits(cloud: Cloud, project: string, quota: Body): Promise<void> {
  if (Object.keys(quota).length > 0) await cloud.update(loadBalancerQuotas, project, quota);
}

export const quota = resource<Fields>("openstack_lb_quota_v2", {
  doc: "A project's load balancer limits. It needs admin. Omitted limits stay as they are, and so do all on destroy.",
  fields: {
    project_id: string("The project to limit.").required().forceNew(),
    ...limits,
  },
  timeouts: { create: "10m", update: "10m", delete: "10m" },
  importId: { format: "<project id>/<region>" },
  async create({ cloud, want }) {
    await setLimits(cloud, String(want.project_id), plainBody(limits, want));
    return `${want.project_id}/${cloud.region ?? ""}`;
  },
  async read({ cloud, id, known }) {
    const [project_id = id, region] = id.split("/");
    const isImport = known.project_id === undefined;
    if (isImport && region && cloud.region && region !== cloud.region) {
      throw new CloudError(
        `The id names the region ${region}. Import it with a provider for that region, not ${cloud.region}.`,
      );
    }
    const { body } = await cloud.call(loadBalancerQuotas, [project_id]);
    const shown = unwrap(loadBalancerQuotas, body);
    // Octavia asks for the newer names of these two, and answers with the older.
    const row = { loadbalancer: shown.load_balancer, healthmonitor: shown.health_monitor, ...shown };
    return { ...plainValues(limits, row), project_id };
  },
  update: ({ cloud, want, changed }) => setLimits(cloud, String(want.project_id), plainChanges(limits, want, changed)),
  // Octavia's own delete restores the defaults, which are usually no limits at all.
  async delete() {},
});
