import { isAtLeast, newestVersion } from "../cloud/rest/versions.ts";
import { SERVICES, type Service } from "../cloud/services.ts";
import type { Feature } from "../schema/feature.ts";

export function apiVersion(service: Service, version: string): Feature {
  return {
    name: `version ${version} of ${SERVICES[service].title}'s API`,
    async absence(cloud) {
      const newest = await newestVersion(cloud, service);
      return newest && !isAtLeast(newest, version) ? `and this cloud has ${newest}` : undefined;
    },
  };
}
