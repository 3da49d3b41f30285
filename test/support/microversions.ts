// Holds the microversions that the provider sends to those that `doctor` checks a cloud for.
import { SERVICES, type Service } from "../../src/cloud/services.ts";
import type { LoggedRequest } from "../../src/sandbox/index.ts";
import { microversionNeeds } from "../../src/services/doctor.ts";

/** The provider also works on a cloud that lacks these. */
const WITH_FALLBACK: Partial<Record<Service, string[]>> = { compute: ["2.1", "2.47", "2.61", "2.70"], volume: ["3.5"] };

export function isDeclaredMicroversion(service: Service, version: string): boolean {
  const needed = microversionNeeds[service]?.map((need) => need.version) ?? [];
  return [...needed, ...(WITH_FALLBACK[service] ?? [])].includes(version);
}

/** Each microversion that the provider sent and that its service's doctor.ts lacks, as "compute 2.99". */
export function undeclaredMicroversions(requests: readonly LoggedRequest[]): string[] {
  const services = Object.keys(SERVICES) as Service[];
  const found = requests.flatMap(({ service: type, headers }) => {
    const service = services.find((each) => SERVICES[each].types.includes(type));
    const version = (headers["openstack-api-version"] ?? headers["x-openstack-manila-api-version"])?.split(" ").at(-1);
    const isOurs = /stackwright/i.test(headers["user-agent"] ?? "");
    return isOurs && service && version && !isDeclaredMicroversion(service, version) ? `${service} ${version}` : [];
  });
  return [...new Set(found)];
}
