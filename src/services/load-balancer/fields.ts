import { apiVersion } from "../../kit/features.ts";
import { bool, string } from "../../schema/field.ts";

export const adminStateUp = bool("Whether it is enabled.").default(true);
export const tenantId = string("The project that owns it. Only an administrator can name another.")
  .api("project_id")
  .auto()
  .forceNew();

/** A plain field: Octavia takes the whole set in the object's own requests. */
export const tags = string("All its tags, apart from the provider's `default_tags`.")
  .check((tag) => ([...tag].length <= 255 ? undefined : "must be at most 255 characters long"))
  .set()
  .needs(apiVersion("load-balancer", "2.5"));

export const childTimeouts = { create: "10m", update: "10m", delete: "10m" };

export const secrets = { name: "secret" } as const;
export const TLS_VERSIONS = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"] as const;
export const ALPN_PROTOCOLS = ["http/1.0", "http/1.1", "h2"] as const;
