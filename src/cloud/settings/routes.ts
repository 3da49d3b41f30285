import { CloudError } from "../errors.ts";
import { SERVICES, type Service } from "../services.ts";
import type { ProviderArguments } from "./arguments.ts";
import { canonicalName, firstWith, httpUrl, type Layer, type Setting } from "./layer.ts";

/** How to find one service. */
export interface Route {
  interface: string;
  /** Catalog types, best first. */
  types: readonly string[];
  /** Used instead of the catalog. A `complete` URL is the whole versioned base. */
  override: { url: string; complete: boolean } | undefined;
}

/** The setting for this service, such as `block_storage_interface`, under any of the service's names. */
function forService(
  layers: readonly Layer[],
  service: Service,
  keys: (prefix: string) => string[],
): Setting | undefined {
  const names = [service, ...SERVICES[service].types].flatMap((type) => keys(`${canonicalName(type)}_`));
  const ordered = [...new Set(names.toReversed())].reverse();
  const layer = firstWith(layers, ordered);
  return ordered.map((name) => layer.get(name)).find(Boolean);
}

function resolveInterface(layers: readonly Layer[], service: Service): string {
  const setting = forService(layers, service, (prefix) => [`${prefix}interface`, "interface"]);
  if (!setting) return "public";
  const name = /^(public|internal|admin)(url)?$/.exec(setting.value.toLowerCase())?.[1];
  if (!name) throw new CloudError(`Expected public, internal or admin in ${setting.source}, not "${setting.value}".`);
  return name;
}

export function resolveRoute(service: Service, args: ProviderArguments, layers: readonly Layer[]): Route {
  const { types } = SERVICES[service];
  const route = { interface: resolveInterface(layers, service), types, override: undefined };
  // Upstream keeps "volume" and "volumev2" for Cinder's old APIs, which are not the one that we speak.
  const isOldCinder = (url: string): boolean => service === "volume" && /\/v[12](\/|$)/.test(url);
  for (const type of types) {
    const value = args.endpoint_overrides?.[type];
    if (!value || value === type || (type !== types[0] && isOldCinder(value))) continue;
    if (/^[\w-]+$/.test(value)) return { ...route, types: [value] };
    const url = httpUrl({ value, source: `the provider argument endpoint_overrides["${type}"]` }).href;
    return { ...route, override: { url, complete: true } };
  }
  const url = forService(layers, service, (prefix) => [`${prefix}endpoint_override`, `${prefix}endpoint`]);
  if (url) return { ...route, override: { url: httpUrl(url).href, complete: false } };
  const type = forService(layers, service, (prefix) => [`${prefix}service_type`]);
  return type ? { ...route, types: [type.value] } : route;
}
