// Everything that `adopt` knows about particular types. Only `adopt` loads this file and the ones that it imports.

import type { ResourceDefinition } from "../schema/definition.ts";
import type { Lookup, Rule } from "./adopt-relations.ts";
import { computeLookups, serverGroupRule, serverRule, volumeAttachRule } from "./compute/adopt.ts";
import { imageLookups } from "./image/adopt.ts";
import { resources } from "./index.ts";
import { loadBalancerLookups, loadBalancerRules } from "./load-balancer/adopt.ts";
import { networkLookups, networkRules } from "./network/adopt.ts";
import { floatingIpRules } from "./network/adopt-floating-ips.ts";
import { portLookups, portRules } from "./network/adopt-ports.ts";
import { securityGroupExportRules, securityGroupLookups } from "./network/adopt-security-groups.ts";
import { shareLookups, shareRules } from "./share/adopt.ts";
import { volumeLookups, volumeRule } from "./volume/adopt.ts";

/** The rule of a type whose declaration has `adopt`. */
function declaredRule(definition: ResourceDefinition): Rule[] {
  return definition.adopt ? [{ name: definition.type, ...definition.adopt, definition }] : [];
}

/** Types are read and written in this order, so a parent's type must come before those of its parts. */
export const exportRules: readonly Rule[] = [
  ...networkRules,
  ...securityGroupExportRules,
  ...[serverGroupRule, serverRule, volumeRule, volumeAttachRule],
  ...loadBalancerRules,
  ...portRules,
  ...floatingIpRules,
  ...shareRules,
  ...[...resources.values()].flatMap(declaredRule),
];

const lookups = [
  ...[networkLookups, portLookups, securityGroupLookups],
  ...[computeLookups, imageLookups, volumeLookups, loadBalancerLookups, shareLookups],
].flat();

/** By the kind of a link. */
export const lookupRules: ReadonlyMap<string, Lookup> = new Map(lookups.map((rule) => [rule.collection.name, rule]));
