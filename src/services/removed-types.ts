// The types that upstream's 1.x had and 3.x lacks, and the way forward from each.
import type { ResourceDefinition } from "../schema/definition.ts";
import { blocksOf } from "../schema/meaning.ts";
import type { Values } from "../schema/values.ts";
import { floatingIp } from "./network/floating-ip.ts";
import { securityGroup } from "./network/security-group.ts";
import { volume } from "./volume/volume.ts";

/** Both types name one object by one id, and attributes of the same name mean the same. */
interface Move {
  readonly to: ResourceDefinition;
  /** Arguments that only the new type has, that the cloud cannot tell, and whose change would replace the object. */
  readonly trusted?: readonly string[];
  /** Tells what the former state managed and the new type does not. */
  leftBehind?(state: Values): string | undefined;
}

export interface RemovedType {
  /** Names separated by spaces. An engine checks them before it lets the provider explain anything. */
  readonly arguments: string;
  readonly blocks?: Readonly<Record<string, string>>;
  /** A move, or else the name of what took its place. */
  readonly successor: Move | string;
}

function describeRule(rule: Values): string {
  const remote = rule.self ? "this group" : rule.from_group_id || rule.cidr || "anywhere";
  const ports = Number(rule.from_port) > 0 ? ` ${rule.from_port} to ${rule.to_port}` : "";
  // An update that failed leaves a rule in the state without its id.
  return `  ${rule.id || "(no id)"}  ${rule.ip_protocol || "any protocol"}${ports} from ${remote}`;
}

function inlineRules({ rule }: Values): string | undefined {
  const rules = blocksOf(rule).map(describeRule);
  if (rules.length === 0) return undefined;
  return [
    "The group's rules stay in the cloud, but the group no longer manages them. Unless you have done so, import " +
      "each as an openstack_networking_secgroup_rule_v2 by its id below. " +
      "`stackwright adopt --type openstack_networking_secgroup_rule_v2 --name GROUP --out FOLDER` writes the blocks.",
    "",
    ...rules,
  ].join("\n");
}

const VOLUME = "availability_zone description image_id metadata name size snapshot_id source_vol_id volume_type";

export const removedTypes: ReadonlyMap<string, RemovedType> = new Map(
  Object.entries<RemovedType>({
    openstack_compute_secgroup_v2: {
      arguments: "description name",
      blocks: { rule: "cidr from_group_id from_port ip_protocol self to_port" },
      successor: { to: securityGroup.definition, trusted: ["delete_default_rules"], leftBehind: inlineRules },
    },
    openstack_compute_floatingip_v2: { arguments: "pool", successor: { to: floatingIp.definition } },
    openstack_blockstorage_volume_v1: { arguments: VOLUME, successor: { to: volume.definition } },
    openstack_blockstorage_volume_v2: {
      arguments: `${VOLUME} consistency_group_id source_replica`,
      blocks: { scheduler_hints: "additional_properties different_host local_to_instance query same_host" },
      successor: { to: volume.definition },
    },
    openstack_blockstorage_volume_attach_v2: {
      arguments:
        "attach_mode device host_name initiator instance_id ip_address multipath os_type platform volume_id wwnn wwpn",
      successor: "openstack_blockstorage_volume_attach_v3",
    },
    openstack_blockstorage_quotaset_v2: {
      arguments:
        "backup_gigabytes backups gigabytes groups per_volume_gigabytes project_id snapshots volume_type_quota volumes",
      successor: "openstack_blockstorage_quotaset_v3",
    },
    openstack_fw_firewall_v1: {
      arguments: "admin_state_up associated_routers description name no_routers policy_id tenant_id value_specs",
      successor: "openstack_fw_group_v2",
    },
    openstack_fw_policy_v1: {
      arguments: "audited description name rules shared tenant_id value_specs",
      successor: "openstack_fw_policy_v2",
    },
    openstack_fw_rule_v1: {
      arguments:
        "action description destination_ip_address destination_port enabled ip_version name protocol " +
        "source_ip_address source_port tenant_id value_specs",
      successor: "openstack_fw_rule_v2",
    },
    openstack_lb_member_v1: {
      arguments: "address admin_state_up pool_id port tenant_id weight",
      successor: "openstack_lb_member_v2",
    },
    openstack_lb_monitor_v1: {
      arguments: "admin_state_up delay expected_codes http_method max_retries tenant_id timeout type url_path",
      successor: "openstack_lb_monitor_v2",
    },
    openstack_lb_pool_v1: {
      arguments: "lb_method lb_provider member monitor_ids name protocol subnet_id tenant_id",
      successor: "openstack_lb_pool_v2",
    },
    openstack_lb_vip_v1: {
      arguments:
        "address admin_state_up conn_limit description floating_ip name persistence pool_id port protocol subnet_id " +
        "tenant_id",
      successor: "openstack_lb_loadbalancer_v2 with openstack_lb_listener_v2",
    },
  }),
);

/** Each data source with the one that took its place. */
export const removedDataSources: ReadonlyMap<string, string> = new Map([
  ["data.openstack_blockstorage_snapshot_v2", "data.openstack_blockstorage_snapshot_v3"],
  ["data.openstack_blockstorage_volume_v2", "data.openstack_blockstorage_volume_v3"],
  ["data.openstack_fw_policy_v1", "data.openstack_fw_policy_v2"],
]);
