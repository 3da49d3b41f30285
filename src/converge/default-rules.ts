import { UNKNOWN, type Values } from "../schema/values.ts";
import { configOf } from "./config.ts";
import type { Declared } from "./declaration.ts";
import { identityOf } from "./finder.ts";
import { Attribute } from "./handles.ts";
import { securityGroupRule } from "./kinds.ts";
import type { Search } from "./locate.ts";

/**
 * The rules that allow all egress from a group that is declared with `delete_default_rules`, unless they are declared
 * too. A run that ended between creating the group and deleting them leaves these.
 */
export async function strayDefaultRules(
  { finder, ownership }: Search,
  group: Declared,
  id: string,
  config: Values,
  dependants: Iterable<Declared>,
): Promise<string[]> {
  if (config.delete_default_rules !== true) return [];
  const { definition } = securityGroupRule.resource;
  const identity = (rule: Values): string => identityOf(definition, { ...rule, tenant_id: null });
  const declared = [...dependants]
    .filter(({ kind }) => kind.kind === securityGroupRule.kind)
    .map((rule) => configOf(rule, (to) => (to instanceof Attribute && to.owner === group.handle ? id : UNKNOWN)))
    .map(identity);
  const unwanted = ["IPv4", "IPv6"]
    .map((ethertype) => ({ security_group_id: id, direction: "egress", ethertype }))
    .filter((rule) => !declared.includes(identity(rule)));
  const found = await Promise.all(unwanted.map((rule) => finder.find(definition, rule, "visible")));
  // One that a stack made is not a default rule.
  const owners = await Promise.all(found.map((rule) => rule && ownership.ownerOf(securityGroupRule, rule)));
  return found.flatMap((rule, index) => (rule && owners[index] === undefined ? rule.id : []));
}
