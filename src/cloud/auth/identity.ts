import * as v from "valibot";
import { CloudError } from "../errors.ts";

interface CatalogEndpoint {
  id: string | undefined;
  interface: string;
  region: string | undefined;
  regionId: string | undefined;
  url: string;
}

/** The user and the scope of a login, as its token describes them. */
export interface Identity {
  token: string;
  /** Epoch milliseconds, by Keystone's clock. */
  expiresAt: number;
  userId: string;
  userName: string | undefined;
  userDomainId: string | undefined;
  userDomainName: string | undefined;
  projectId: string | undefined;
  projectName: string | undefined;
  projectDomainId: string | undefined;
  projectDomainName: string | undefined;
  /** Set for a domain-scoped token. */
  domainId: string | undefined;
  domainName: string | undefined;
  systemScope: boolean;
  roles: readonly { id: string | undefined; name: string | undefined }[];
  catalog: readonly {
    id: string | undefined;
    name: string | undefined;
    type: string;
    endpoints: readonly CatalogEndpoint[];
  }[];
}

const text = v.pipe(
  v.optional(v.nullable(v.string()), null),
  v.transform((value) => value ?? undefined),
);
const named = v.object({ id: text, name: text });
const endpoint = v.object({
  id: text,
  interface: v.string(),
  region: text,
  region_id: text,
  url: v.string(),
});
const tokenReply = v.object({
  token: v.object({
    expires_at: v.pipe(v.string(), v.transform(Date.parse), v.finite()),
    user: v.object({ id: v.string(), name: text, domain: v.nullish(named) }),
    project: v.nullish(v.object({ id: v.string(), name: text, domain: v.nullish(named) })),
    domain: v.nullish(named),
    system: v.nullish(v.object({ all: v.nullish(v.boolean()) })),
    roles: v.nullish(v.array(named), []),
    catalog: v.nullish(
      v.array(
        v.object({
          id: text,
          name: text,
          type: v.string(),
          endpoints: v.nullish(v.array(endpoint), []),
        }),
      ),
      [],
    ),
  }),
});

export function parseIdentity(token: string | undefined, body: unknown): Identity {
  if (!token) throw new CloudError("The reply has no X-Subject-Token header, so this is not a Keystone v3 URL.");
  const parsed = v.safeParse(tokenReply, body);
  if (!parsed.success) {
    throw new CloudError(`The reply has no valid "${v.getDotPath(parsed.issues[0]) ?? "token"}" field.`);
  }
  const { expires_at, user, project, domain, system, roles, catalog } = parsed.output.token;
  return {
    token,
    expiresAt: expires_at,
    userId: user.id,
    userName: user.name,
    userDomainId: user.domain?.id,
    userDomainName: user.domain?.name,
    projectId: project?.id,
    projectName: project?.name,
    projectDomainId: project?.domain?.id,
    projectDomainName: project?.domain?.name,
    domainId: domain?.id,
    domainName: domain?.name,
    systemScope: system?.all === true,
    roles,
    catalog: catalog.map((entry) => ({
      ...entry,
      endpoints: entry.endpoints.map(({ region_id, ...rest }) => ({
        ...rest,
        regionId: region_id,
      })),
    })),
  };
}

/** The id of a login's project or domain, or else "system". */
export const scopeOf = ({ projectId, domainId }: Pick<Identity, "projectId" | "domainId">): string =>
  projectId ?? domainId ?? "system";

/** Any other scope has a random id, which is unique across clouds. */
export const isInEveryCloud = (scope: string): boolean => scope === "default" || scope === "system";
