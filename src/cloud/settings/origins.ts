import { first, firstWith, type Layer } from "./layer.ts";
import type { Sources } from "./sources.ts";

const ROUTE_KEY = /(^|_)interface$|_endpoint(_override)?$|_service_type$/;
const LOGIN_KEY = /^(discovery|access_token|device_authorization|oauth2)_endpoint$/;

/** Where each setting in force came from, apart from the login's. A value is shown only if it cannot be a secret. */
export function describeOrigins({ general, routing }: Sources): string[] {
  const line = (layers: readonly Layer[], key: string, shown: boolean): string[] => {
    const setting = first(layers, key);
    return setting ? [`${key}${shown ? ` "${setting.value}"` : ""} from ${setting.source}`] : [];
  };
  const routeKeys = new Set(routing.flatMap((layer) => [...layer.keys()]).filter((key) => ROUTE_KEY.test(key)));
  const verification = [firstWith(routing, ["insecure", "verify"])];
  return [
    ...line(general, "cloud", true),
    ...line(general, "region_name", true),
    ...[...routeKeys].flatMap((key) => (LOGIN_KEY.test(key) ? [] : line(routing, key, !key.includes("endpoint")))),
    ...["insecure", "verify"].flatMap((key) => line(verification, key, true)),
    ...["cacert", "cert", "key"].flatMap((key) => line(general, key, false)),
    ...["allow_reauth", "max_retries"].flatMap((key) => line(general, key, true)),
  ];
}
