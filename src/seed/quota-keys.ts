import type { QuotaService } from "../sandbox/core/seed.ts";

const KEYS: Record<QuotaService, string> = {
  compute: "instances cores ram key_pairs metadata_items server_groups server_group_members",
  volume: "volumes gigabytes snapshots backups backup_gigabytes per_volume_gigabytes",
  network: "network subnet port router floatingip security_group security_group_rule subnetpool rbac_policy trunk",
  load_balancer: "load_balancer listener pool member health_monitor l7policy l7rule",
  share: "shares gigabytes snapshots snapshot_gigabytes share_networks per_share_gigabytes",
  dns: "zones zone_recordsets zone_records recordset_records",
};

/** The limits that a seed may set. Cinder has three more for each volume type. */
export function quotaKeys(service: QuotaService, volumeTypes: readonly { name: string }[]): string[] {
  const perType = volumeTypes.flatMap(({ name }) =>
    ["volumes", "gigabytes", "snapshots"].map((key) => `${key}_${name}`),
  );
  return [...KEYS[service].split(" "), ...(service === "volume" ? perType : [])];
}
