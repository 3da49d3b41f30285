// The identity that an engine keeps beside an object's state: its import id and its region.
import type { Connection } from "../cloud/connection.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { string } from "../schema/field.ts";
import { isAbsent } from "../schema/identity.ts";
import type { Values } from "../schema/values.ts";

/** These can never change. A change needs a new version, and Terraform then refuses to plan the state with upstream. */
export const IDENTITY_FIELDS = {
  id: string("The import id.").required(),
  region: string("The region."),
};

/** A type without a list only describes objects that other types stand for. */
export function hasIdentity({ identity, list }: ResourceDefinition): boolean {
  return !isAbsent(identity) && !isAbsent(list);
}

/** `state` needs only the id, the region and what the import id is made of. It asks nothing of the cloud but a login. */
export async function identify(
  { identity }: ResourceDefinition,
  connection: Connection,
  state: Readonly<Record<string, unknown>>,
): Promise<Values> {
  const id = String(state.id);
  // In a cloud with one region, it must not matter whether the provider names it.
  const regions = state.region ? [String(state.region)] : await connection.regions();
  const [region = null] = regions.length === 1 ? regions : [];
  if (isAbsent(identity) || !identity.ofState) return { id, region };
  const { userId, projectId } = await connection.identity();
  return { id: identity.ofState({ ...state, id, region }, { userId, projectId }), region };
}
