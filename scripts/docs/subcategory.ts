import { SERVICES, type Service } from "../../src/cloud/services.ts";
import { serviceOfType } from "../../src/services/index.ts";

const TOPICS: Readonly<Record<Service, string>> = {
  compute: "Compute",
  "container-infra": "Container Infra",
  database: "Databases",
  dns: "DNS",
  identity: "Identity",
  image: "Images",
  "key-manager": "Key Manager",
  "load-balancer": "Load Balancing",
  network: "Networking",
  "object-store": "Object Storage",
  orchestration: "Orchestration",
  share: "Shared File Systems",
  volume: "Block Storage",
  workflow: "Workflows",
};

/** The heading under which the registry lists a type: that of the service whose manifest has it. */
export function subcategory(type: string): string {
  const service = serviceOfType.get(type);
  if (!service) throw new Error(`No service's manifest lists ${type}.`);
  return `${TOPICS[service]} / ${SERVICES[service].title}`;
}
