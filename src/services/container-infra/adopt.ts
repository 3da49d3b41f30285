import { type Rule, ruleFor } from "../adopt-relations.ts";
import { cluster, clusterTemplate, nodeGroup } from "./index.ts";

const file = "clusters";

export const clusterRules: Rule[] = [
  ruleFor(clusterTemplate, { file, omit: ["cluster_distro"], cloudDefaults: { server_type: ["vm"] } }),
  ruleFor(cluster, {
    file,
    omit: ["discovery_url", "create_timeout"],
    namesItsParts: true,
    owns: ({ stack_id }) => (stack_id ? [String(stack_id)] : []),
  }),
  ruleFor(nodeGroup, { file }),
];
