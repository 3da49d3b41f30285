import { CloudError } from "../errors.ts";
import type { Log } from "../http/messages.ts";
import { SERVICES, type Service } from "../services.ts";
import type { ProviderArguments } from "./arguments.ts";
import { type Credentials, resolveCredentials } from "./credentials.ts";
import type { UserEnvironment } from "./files.ts";
import { first, flag } from "./layer.ts";
import { describeOrigins } from "./origins.ts";
import { type Route, resolveRoute } from "./routes.ts";
import { requireSandbox } from "./sandbox-only.ts";
import { gatherSources } from "./sources.ts";
import { resolveTls, type TlsSettings } from "./tls.ts";

export interface Settings {
  credentials: Credentials;
  region: string | undefined;
  route(service: Service): Route;
  tls: TlsSettings;
  allowReauth: boolean;
  delayedAuth: boolean;
  noCacheHeader: boolean;
  maxRetries: number;
  /** Where the settings other than the credentials came from. */
  origins: readonly string[];
}

/** Merges the provider block, clouds.yaml and the environment, and checks the result without using the network. */
export async function resolveSettings(args: ProviderArguments, where: UserEnvironment, log: Log): Promise<Settings> {
  const sources = await gatherSources(args, where, log);
  const swauth = first(sources.general, "swauth");
  if (flag(swauth)) {
    throw new CloudError(`Swift's own login, which ${swauth?.source} asks for, is not supported. Use Keystone v3.`);
  }
  const maxRetries = args.max_retries ?? 0;
  if (!Number.isInteger(maxRetries) || maxRetries < 0) {
    throw new CloudError("The provider argument max_retries must be a whole number, 0 or more.");
  }
  const route = (service: Service): Route => resolveRoute(service, args, sources.routing);
  // A bad override or interface must fail now, not after the first write.
  const services = Object.keys(SERVICES) as Service[];
  for (const service of services) {
    const { override } = route(service);
    if (override) requireSandbox({ value: override.url, source: `the endpoint override for ${service}` }, where.env);
  }
  const credentials = resolveCredentials(sources);
  requireSandbox(credentials.authUrl, where.env);
  return {
    credentials,
    region: first(sources.general, "region_name")?.value,
    route,
    tls: await resolveTls(sources, where),
    allowReauth: flag(first(sources.general, "allow_reauth")) ?? true,
    delayedAuth: flag(first(sources.general, "delayed_auth")) ?? true,
    noCacheHeader: !args.disable_no_cache_header,
    maxRetries,
    origins: describeOrigins(sources),
  };
}
