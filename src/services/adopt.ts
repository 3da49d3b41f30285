// Everything that `adopt` knows about particular types. The provider loads neither this file nor those that it imports.

import { isAbsent } from "../schema/identity.ts";
import { type Lookup, type Rule, ruleFor } from "./adopt-relations.ts";
import { computeAdminRules, computeLookups, serverRules, volumeAttachRule } from "./compute/adopt.ts";
import { clusterRules } from "./container-infra/adopt.ts";
import { databaseRules } from "./database/adopt.ts";
import { dnsAdminRules, dnsRules } from "./dns/adopt.ts";
import { credentialRules, identityAdminRules } from "./identity/adopt.ts";
import { imageLookups, imageRules } from "./image/adopt.ts";
import { resources, serviceOfType } from "./index.ts";
import { keyManagerRules } from "./key-manager/adopt.ts";
import { loadBalancerAdminRules, loadBalancerLookups, loadBalancerRules } from "./load-balancer/adopt.ts";
import { networkAdminRules, networkLookups, networkRules, networkServiceRules } from "./network/adopt.ts";
import { floatingIpRules } from "./network/adopt-floating-ips.ts";
import { portLookups, portRules } from "./network/adopt-ports.ts";
import { securityGroupExportRules, securityGroupLookups } from "./network/adopt-security-groups.ts";
import { objectStoreRules } from "./object-store/adopt.ts";
import { orchestrationRules } from "./orchestration/adopt.ts";
import { shareAdminRules, shareLookups, shareRules } from "./share/adopt.ts";
import { volumeAdminRules, volumeLookups, volumeRules } from "./volume/adopt.ts";

/** Types are read and written in this order, so a parent's type must come before those of its parts. */
const tailored: readonly Rule[] = [
  ...[identityAdminRules, computeAdminRules, volumeAdminRules, networkAdminRules],
  ...[loadBalancerAdminRules, shareAdminRules, dnsAdminRules],
  ...[networkRules, securityGroupExportRules, imageRules, serverRules, volumeRules, [volumeAttachRule]],
  ...[keyManagerRules, loadBalancerRules, portRules, floatingIpRules, networkServiceRules, shareRules, dnsRules],
  ...[objectStoreRules, credentialRules, clusterRules, orchestrationRules, databaseRules],
].flat();

/** Any other type that can be listed is written as its definition says, into a file named after its service. */
const plain = [...resources.values()]
  .filter((definition) => !isAbsent(definition.list) && !tailored.some((rule) => rule.definition === definition))
  .map((definition) => ruleFor({ definition }, { file: String(serviceOfType.get(definition.type)).replace("-", "_") }));

export const exportRules: readonly Rule[] = [...tailored, ...plain];

const lookups = [
  ...[networkLookups, portLookups, securityGroupLookups],
  ...[computeLookups, imageLookups, volumeLookups, loadBalancerLookups, shareLookups],
].flat();

/** By the kind of a link. */
export const lookupRules: ReadonlyMap<string, Lookup> = new Map(lookups.map((rule) => [rule.collection.name, rule]));
