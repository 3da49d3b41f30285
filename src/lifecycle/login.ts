// A login for the wrong project, cloud or region sees none of a state's objects. That must not read as "all deleted".

import * as v from "valibot";
import { isInEveryCloud, scopeOf } from "../cloud/auth/identity.ts";
import { CloudError } from "../cloud/errors.ts";
import { sandboxUrl } from "../cloud/settings/sandbox-only.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import type { Op } from "../schema/operations.ts";
import { privateEntry } from "../schema/private-state.ts";
import { isCloudChosen } from "../schema/spec.ts";
import type { Values } from "../schema/values.ts";

const loginShape = v.object({
  /** A project's or a domain's id, or "system". */
  scope: v.string(),
  /** For messages. */
  name: v.string(),
  host: v.string(),
  region: v.optional(v.string()),
});
type Login = v.InferOutput<typeof loginShape>;

/** The login that saw the object last. */
const lastLogin = privateEntry("login", loginShape);

const WAY_OUT =
  "Nothing was forgotten. If the login is the wrong one, correct it. To move on purpose, run `tofu state rm` on the " +
  "resource, which leaves its object where it is, or start from an empty state.";

async function currentLogin({ cloud }: Op): Promise<Login> {
  const { projectId, projectName, domainId, domainName } = await cloud.connection.identity(cloud.deadline.signal);
  const named = projectId ? `project ${projectName} (${projectId})` : domainId && `domain ${domainName} (${domainId})`;
  const { authHost: host } = cloud.connection;
  return { scope: scopeOf({ projectId, domainId }), name: named ?? "system scope", host, region: cloud.region };
}

const describe = ({ name, host, region }: Login): string => `the ${name} at ${host}${region ? ` in ${region}` : ""}`;

/** One cloud may have several addresses. */
function isSame(one: Login, other: Login): boolean {
  const isSameCloud = one.host === other.host || !isInEveryCloud(one.scope);
  return one.scope === other.scope && one.region === other.region && isSameCloud;
}

/** A state that upstream wrote has no login, but may have the owner. An administrator sees every owner's objects. */
async function otherOwner({ fields }: ResourceDefinition, op: Op, state: Values): Promise<string | undefined> {
  const { projectId, roles } = await op.cloud.connection.identity(op.cloud.deadline.signal);
  const field = ["tenant_id", "project_id"].find((name) => fields[name] && isCloudChosen(fields[name].spec));
  const owner = field && state[field];
  const isAdministrator = roles.some(({ name }) => name === "admin");
  return owner && projectId && owner !== projectId && !isAdministrator ? `the project ${owner}` : undefined;
}

export async function rememberLogin(op: Op): Promise<void> {
  lastLogin.set(op.privateState, await currentLogin(op));
}

/** Where the object was seen last, if this login is for another place. */
export async function recordedLogin(
  definition: ResourceDefinition,
  op: Op,
  state: Values,
): Promise<string | undefined> {
  const last = lastLogin.get(op.privateState);
  if (!last) return otherOwner(definition, op, state);
  return isSame(last, await currentLogin(op)) ? undefined : describe(last);
}

/** Throws if this login may be for another project, cloud or region than the one that has the object in the state. */
export async function checkLogin(definition: ResourceDefinition, op: Op, state: Values, found: boolean): Promise<void> {
  const former = found && !definition.isNamedInProject ? undefined : await recordedLogin(definition, op, state);
  // Without a recorded login, nothing shows that the state is not a real cloud's, which a sandbox must not empty.
  if (!found && sandboxUrl(op.cloud.connection.env) && !former && !lastLogin.get(op.privateState)) {
    throw new CloudError(`The sandbox does not have it, and it may belong to a real cloud.\n${WAY_OUT}`);
  }
  if (!former) return found ? rememberLogin(op) : undefined;
  const seen = found ? "has another object of this name" : "does not show it";
  throw new CloudError(
    `It belongs to ${former}, but the login is for ${describe(await currentLogin(op))}, which ${seen}.\n${WAY_OUT}`,
  );
}
