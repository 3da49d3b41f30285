// When a create's reply is lost and the provider cannot prove which object it made, its error lists the candidates
// ("look-alikes"). This file chooses which to import, as a careful user would.
import type { Diagnostic, Instance } from "../rig/engine.ts";

/** The types that docs/reliability.md lists as having no proof. The storm's key pairs are generated, so they have it. */
const WITHOUT_PROOF =
  /_(servergroup|keymanager_secret|aggregate|identity_mapping|identity_protocol|cron_trigger)_v\d\./;
/** These have proof only if the same run made a parent, as a first apply always does. */
const PROVEN_BY_PARENT =
  /_(rule|router_interface|volume_attach|route|access|association|assignment|membership|rbac_policy|zone_share|ec2_credential|keymanager_container|identity_limit|object|vpnaas_service|bgpvpn_\w+_associate|cluster|nodegroup|db_instance|db_database|db_user)_v\d\./;

/** The ids that an error offers for import. */
export function lookAlikes({ text }: Diagnostic): string[] {
  if (!text.includes("Nothing proves")) return [];
  return [...text.matchAll(/tofu import \S+ '?([^\s']+)/g)].flatMap(([, id]) => id ?? []);
}

export function isDocumented(error: Diagnostic, firstApply: boolean): boolean {
  const listed = WITHOUT_PROOF.test(error.address) || (!firstApply && PROVEN_BY_PARENT.test(error.address));
  return listed && lookAlikes(error).length > 0;
}

/** Gives each look-alike that no state holds to one failed resource. Those with the least choice pick first. */
export function chooseImports(errors: Diagnostic[], held: Instance[]): Map<Diagnostic, string> {
  const taken = new Set(held.map(({ attributes }) => attributes.id));
  const free = (error: Diagnostic): string[] => lookAlikes(error).filter((id) => !taken.has(id));
  const imports = new Map<Diagnostic, string>();
  for (const error of errors.toSorted((one, other) => free(one).length - free(other).length)) {
    const [id] = free(error);
    if (id === undefined) continue;
    taken.add(id);
    imports.set(error, id);
  }
  return imports;
}
