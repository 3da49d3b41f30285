import { lookup } from "../../kit/lookup.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { valueSpecs } from "../../kit/value-specs.ts";
import { bool } from "../../schema/field.ts";
import { extension, qosPolicies } from "./api.ts";
import { description, name, neutronTimeouts, tenantId } from "./common.ts";
import { revision } from "./revision.ts";
import { neutronTags } from "./tags.ts";

export const qosPolicy = restResource("openstack_networking_qos_policy_v2", qosPolicies, {
  doc: "A set of quality-of-service rules for networks, ports and floating IPs. It usually needs admin.",
  needs: extension("qos"),
  fields: {
    name,
    description,
    project_id: tenantId,
    shared: bool("Whether every project may use it."),
    is_default: bool("Whether the project's new networks get it."),
    ...revision("name", "description", "shared", "is_default", "tags", "all_tags"),
  },
  timeouts: neutronTimeouts,
})
  .with(neutronTags(qosPolicies))
  .with(valueSpecs);

const filters = ["name", "description", "project_id", "shared", "is_default"] as const;

export const qosPolicyLookup = lookup(qosPolicy, {
  doc: "Finds one QoS policy.",
  filters: [...filters, "tags"],
  outputs: [...filters, "created_at", "updated_at", "revision_number", "all_tags"],
});
