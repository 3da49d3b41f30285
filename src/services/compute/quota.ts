import { ApiError } from "../../cloud/errors.ts";
import { limit, type Quota, quotaLookup, quotaResource } from "../../kit/quota.ts";
import { computeQuotas } from "./admin-api.ts";

const quota = {
  collection: computeQuotas,
  limits: {
    instances: limit("servers"),
    cores: limit("virtual CPUs"),
    ram: limit("MiB of memory"),
    key_pairs: limit("key pairs of each user"),
    metadata_items: limit("metadata keys of a server"),
    server_groups: limit("server groups"),
    server_group_members: limit("servers in a group"),
    injected_files: limit("files injected into a server"),
    injected_file_content_bytes: limit("bytes in an injected file"),
    injected_file_path_bytes: limit("bytes in an injected file's path"),
    fixed_ips: limit("fixed IPs, which only nova-network enforced"),
    floating_ips: limit("floating IPs, which only nova-network enforced"),
    security_groups: limit("security groups, which only nova-network enforced"),
    security_group_rules: limit("security group rules, which only nova-network enforced"),
  },
} satisfies Quota;

const { definition, fields } = quotaResource("openstack_compute_quotaset_v2", "compute", quota);

const read: typeof definition.read = (op) =>
  definition.read(op).catch((error: unknown) => {
    // This is how Nova answers for a project that has been deleted.
    if (error instanceof ApiError && error.status === 400 && /is not a valid project/.test(error.detail)) {
      return undefined;
    }
    throw error;
  });

export const computeQuota = { fields, definition: { ...definition, read } };

export const computeQuotaLookup = quotaLookup(definition.type, "compute", quota);
