import { UNKNOWN, type Values } from "../schema/values.ts";
import { configOf } from "./config.ts";
import type { DeclaredObject } from "./declaration.ts";
import { objectKeyOf } from "./finder.ts";
import { Attribute } from "./handles.ts";
import type { Search } from "./locate.ts";
import type { ObjectId } from "./result.ts";

/**
 * The objects that the cloud created with this parent, and that its declaration does not want. They exist
 * if an earlier run ended between creating the parent and deleting them.
 */
export async function unwantedDefaultChildren(
  { finder, ownership }: Search,
  parent: DeclaredObject,
  id: string,
  config: Values,
  dependants: Iterable<DeclaredObject>,
): Promise<ObjectId[]> {
  const { defaultChildren } = parent.kind;
  const keys = defaultChildren?.unwanted(id, config) ?? [];
  if (!defaultChildren || keys.length === 0) return [];
  const { kind } = defaultChildren;
  const { definition } = kind.resource;
  const keyOf = (child: Values): string => objectKeyOf(definition, { ...child, tenant_id: null });
  const declared = [...dependants]
    .filter((child) => child.kind.kind === kind.kind)
    .map((child) => configOf(child, (to) => (to instanceof Attribute && to.owner === parent.handle ? id : UNKNOWN)))
    .map(keyOf);
  const undeclared = keys.filter((child) => !declared.includes(keyOf(child)));
  const found = await Promise.all(undeclared.map((child) => finder.find(kind, child, "visible")));
  // One that a stack owns was not created by the cloud, so it stays.
  const owners = await Promise.all(found.map((child) => child && ownership.ownerOf(kind, child)));
  return found.flatMap((child, index) => (child && owners[index] === undefined ? { definition, id: child.id } : []));
}
