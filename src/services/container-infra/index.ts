// The manifest: every export is one of the service's definitions.
export { cluster, clusterLookup } from "./cluster.ts";
export { ephemeralKubeconfig } from "./kubeconfig.ts";
export { nodeGroup, nodeGroupLookup } from "./node-group.ts";
export { clusterTemplate, clusterTemplateLookup } from "./template.ts";
