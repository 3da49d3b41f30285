import { CloudError } from "../errors.ts";
import { SERVICES, type Service } from "../services.ts";
import { httpUrl } from "../settings/layer.ts";
import type { Route } from "../settings/routes.ts";
import type { Settings } from "../settings/settings.ts";
import type { Identity } from "./identity.ts";

/** Neither URL has a final slash. */
export interface Endpoint {
  /** Where the service lists its versions. */
  root: string;
  base: string;
}

function split(service: Service, address: string, complete: boolean): Endpoint {
  const { version, projectInUrl } = SERVICES[service];
  const url = httpUrl({ value: address, source: `the catalog's ${service} endpoint` });
  const listed = url.origin + url.pathname.replace(/\/+$/, "");
  const versioned = (projectInUrl ? /\/v\d+(\.\d+)?(\/[^/]+)?$/ : /\/v\d+(\.\d+)?$/).exec(
    listed.slice(url.origin.length),
  );
  const root = versioned ? listed.slice(0, -versioned[0].length) : listed;
  const asListed = complete || !version || (versioned && projectInUrl);
  return { root, base: asListed ? listed : `${root}/${version}` };
}

function listedUrl({ catalog }: Identity, route: Route, region: string | undefined): string | undefined {
  return route.types
    .flatMap((type) => catalog.filter((entry) => entry.type === type))
    .flatMap((entry) => entry.endpoints)
    .find((at) => at.interface === route.interface && (!region || at.region === region || at.regionId === region))?.url;
}

export function findEndpoint(
  service: Service,
  region: string | undefined,
  identity: Identity,
  settings: Settings,
): Endpoint | undefined {
  const route = settings.route(service);
  if (route.override) {
    const url = route.override.url.replace(/[%$]\((project|tenant)_id\)s/g, () => identity.projectId ?? "");
    return split(service, url, route.override.complete);
  }
  const url = listedUrl(identity, route, region);
  if (url) return split(service, url, false);
  // Keystone is often listed for one region only, and an unscoped token has no catalog at all.
  return service === "identity" ? split(service, settings.credentials.authUrl.value, true) : undefined;
}

export function noEndpoint(
  service: Service,
  region: string | undefined,
  { catalog }: Identity,
  route: Route,
): CloudError {
  const where = region ? `in region "${region}"` : "in any region";
  const wanted = `The cloud has no ${route.interface} ${route.types[0]} endpoint (${SERVICES[service].title}) ${where}.`;
  if (catalog.length === 0) return new CloudError(`${wanted} The token has no catalog: set a project to log in to.`);
  const places = catalog
    .filter(({ type }) => route.types.includes(type))
    .flatMap(({ endpoints }) => endpoints.map((at) => `${at.interface} in "${at.region ?? at.regionId ?? ""}"`));
  const offered =
    places.length > 0 ? places : catalog.filter((entry) => entry.endpoints.length).map(({ type }) => type);
  return new CloudError(`${wanted} Its catalog offers: ${[...new Set(offered)].join(", ")}.`);
}
