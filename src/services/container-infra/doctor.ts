import type { MicroversionNeed } from "../doctor-facts.ts";

export const microversions: readonly MicroversionNeed[] = [
  { version: "1.8", what: "upgrading a cluster" },
  { version: "1.9", what: "node groups, and resizing a cluster", types: /_containerinfra_nodegroup_/ },
  { version: "1.10", what: "a node_count of 0" },
];
