export type Service =
  | "identity"
  | "network"
  | "compute"
  | "image"
  | "volume"
  | "load-balancer"
  | "share"
  | "dns"
  | "object-store"
  | "key-manager"
  | "orchestration"
  | "container-infra"
  | "database"
  | "workflow";

interface ServiceFacts {
  /** The name that users know from OpenStack's own logs and docs. */
  title: string;
  /** Catalog types, best first. */
  types: readonly string[];
  /** The version segment that we speak; catalogs may list the service without it. */
  version?: string;
  /** Catalogs may list a project id after the version. */
  projectInUrl?: true;
  /** Which error body the service writes; see http/faults.ts. */
  faults: "keystone" | "neutron" | "named" | "wsme" | "flat" | "page" | "heat" | "listed";
  /** The words of a 404 that the service writes in another error body, and that still says an object is missing. */
  missingParent?: RegExp;
  /** Whether a refusal is worth a few quick tries and no more, whatever its status says. */
  isBriefFault?(reply: { method: string; status: number; type: string | undefined }): boolean;
  microversionHeaders?: (version: string) => Record<string, string>;
}

export const SERVICES: Readonly<Record<Service, ServiceFacts>> = {
  identity: { title: "Keystone", faults: "keystone", types: ["identity"], version: "v3" },
  network: {
    title: "Neutron",
    faults: "neutron",
    types: ["network"],
    version: "v2.0",
    // These come as 503, and only an operator can end them.
    isBriefFault: ({ type }) => /^(NoNetworkAvailable|FlavorDisabled|ServiceProfileDisabled)$/.test(type ?? ""),
  },
  compute: {
    title: "Nova",
    faults: "named",
    projectInUrl: true,
    types: ["compute"],
    version: "v2.1",
    // Nova before 2.27 knows only its own header.
    microversionHeaders: (version) => ({
      "openstack-api-version": `compute ${version}`,
      "x-openstack-nova-api-version": version,
    }),
  },
  image: { title: "Glance", faults: "flat", types: ["image"], version: "v2" },
  volume: {
    title: "Cinder",
    faults: "named",
    projectInUrl: true,
    types: ["volumev3", "block-storage", "block-store", "volume", "volumev2"],
    version: "v3",
    microversionHeaders: (version) => ({
      "openstack-api-version": `volume ${version}`,
    }),
  },
  "load-balancer": {
    title: "Octavia",
    faults: "wsme",
    types: ["load-balancer"],
    version: "v2.0",
    // Its router looks up a member's pool and a rule's policy. For an unknown path it uses that body without words.
    missingParent: /^(Pool|L7Policy) \S+ not found\.$/,
  },
  share: {
    title: "Manila",
    faults: "named",
    projectInUrl: true,
    types: ["sharev2", "shared-file-system", "share"],
    version: "v2",
    microversionHeaders: (version) => ({
      "x-openstack-manila-api-version": version,
    }),
  },
  dns: { title: "Designate", faults: "flat", types: ["dns"], version: "v2" },
  "object-store": {
    title: "Swift",
    faults: "page",
    projectInUrl: true,
    types: ["object-store"],
    // A project's first requests to Ceph race to make its account, and those that lose get 409.
    isBriefFault: ({ method, status }) => status === 409 && (method === "HEAD" || method === "GET"),
  },
  "key-manager": { title: "Barbican", faults: "flat", types: ["key-manager"], version: "v1" },
  orchestration: { title: "Heat", faults: "heat", projectInUrl: true, types: ["orchestration"], version: "v1" },
  "container-infra": {
    title: "Magnum",
    faults: "listed",
    types: ["container-infra", "container-infrastructure-management", "container-infrastructure"],
    version: "v1",
    microversionHeaders: (version) => ({ "openstack-api-version": `container-infra ${version}` }),
    // A cluster that is being deleted loses its node groups a moment before its row, and cannot be shown meanwhile.
    isBriefFault: ({ method, status }) => status === 400 && method === "GET",
  },
  database: { title: "Trove", faults: "named", projectInUrl: true, types: ["database"], version: "v1.0" },
  workflow: { title: "Mistral", faults: "wsme", types: ["workflowv2", "workflow"], version: "v2" },
};
