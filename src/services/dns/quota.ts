import { limit, quotaResource } from "../../kit/quota.ts";
import { dnsQuotas } from "./api.ts";

export const quota = quotaResource("openstack_dns_quota_v2", "DNS", {
  collection: dnsQuotas,
  limits: {
    zones: limit("zones"),
    zone_recordsets: limit("record sets in a zone"),
    zone_records: limit("records in a zone"),
    recordset_records: limit("records in a record set"),
    api_export_size: limit("record sets in a zone's export"),
  },
  options: async (_cloud, project) => ({ actsFor: project }),
});
