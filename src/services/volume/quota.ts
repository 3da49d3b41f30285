import { limit, type Quota, quotaLookup, quotaResource } from "../../kit/quota.ts";
import { string } from "../../schema/field.ts";
import { membersOf } from "../../schema/meaning.ts";
import { mapValues } from "../../schema/values.ts";
import { volumeQuotas } from "./admin-api.ts";

const PER_TYPE = /^(volumes|snapshots|gigabytes)_./;

const quota = {
  collection: volumeQuotas,
  limits: {
    volumes: limit("volumes"),
    snapshots: limit("snapshots"),
    gigabytes: limit("GiB of volumes and snapshots together"),
    per_volume_gigabytes: limit("GiB of one volume"),
    backups: limit("backups"),
    backup_gigabytes: limit("GiB of backups"),
    groups: limit("volume groups"),
    volume_type_quota: string("Limits by volume type: `volumes_<type>`, `snapshots_<type>` and `gigabytes_<type>`.")
      .check((text) => (/^(-1|\+?\d+)$/.test(text) ? undefined : "must be a whole number, or -1 for no limit"))
      .canonical((text) => text.replace(/^\+?0*(?=\d)/, ""))
      .map()
      .providerOnly(),
  },
  body: (want, changed) => (changed("volume_type_quota") ? mapValues(membersOf(want.volume_type_quota), Number) : {}),
  read(row, known) {
    // Cinder shows three limits for every type of the cloud. A resource follows only those that it names.
    const counts = (key: string): boolean =>
      known ? Object.hasOwn(membersOf(known.volume_type_quota), key) : PER_TYPE.test(key);
    const limits = Object.entries(row).filter(([key]) => counts(key));
    return { volume_type_quota: mapValues(Object.fromEntries(limits), String) };
  },
} satisfies Quota;

export const volumeQuota = quotaResource("openstack_blockstorage_quotaset_v3", "block storage", quota);
export const volumeQuotaLookup = quotaLookup("openstack_blockstorage_quotaset_v3", "block storage", quota);
