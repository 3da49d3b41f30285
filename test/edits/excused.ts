// Differences that are deliberate and safe, and outcomes that the cloud forces on any provider.
// A deletion is never excused.
interface Excuse {
  /** Quoted from docs/differences.md. */
  row: string;
  /** Matches the ids of the cases, which end in their origin. */
  edits: RegExp;
  failure: RegExp;
}

export const EXCUSED: Excuse[] = [
  {
    row: "Dropping `zone`, which Nova cannot do, keeps it with a warning.",
    edits: /^compute_aggregate_v2:(remove|empty):zone/,
    failure: /zone is .*, but the cloud has/,
  },
  {
    row: "A position past the end settles while the policy is last.",
    edits: /^lb_l7policy_v2:\w+:position/,
    failure: /position is \d, but the cloud has 1$/,
  },
  {
    row: "If it then differs, the apply stops with the object whole, and the next plan replaces it.",
    edits: /^(compute_instance_v2|blockstorage_volume_v3):unknown:(image_id|image_name|block_device.uuid):other/,
    failure: /changed the planned action from Update to DeleteThenCreate/,
  },
  {
    row: "an argument that is merely unknown plans an update",
    edits: /^(containerinfra_(cluster|nodegroup)|db_(instance|database))_v1:unknown:\w+:other/,
    failure: /changed the planned action from Update to DeleteThenCreate/,
  },
  {
    row: "An unknown network or address of a NIC is planned like an unknown image",
    edits: /^compute_instance_v2:unknown:network.(uuid|name|fixed_ip_v4):other/,
    failure: /changed the planned action from Update to DeleteThenCreate/,
  },
  {
    row: "Neutron deletes a ready-made port with its router interface, so the next plan creates that port again.",
    edits: /^networking_router_interface_v2:\w+:port_id/,
    failure: /^networking_port_v2.main is in the state but not in the cloud|would create networking_port_v2.main$/,
  },
  {
    row: "An omitted `user_id` or `project_id` keeps its value, so Keystone deletes the object with that user or project.",
    edits: /^identity_(ec2_credential|limit)_v3:drop:(user|project)_id@/,
    failure: /^identity_\w+.subject is in the state but not in the cloud|would create identity_\w+.subject$/,
  },
  {
    row: "After an [import](architecture.md#import), a value that the cloud hides is recorded by one update that sends nothing.",
    edits: /^compute_instance_v2:set:network_mode@imported/,
    failure: /subject.(network|security_groups) is omitted, but the cloud has/,
  },
  {
    row: "What a port had before, also at an import, stays unless `enforce` is set",
    edits: /^networking_port_manage_v2:empty:qos_policy_id@imported/,
    failure: /qos_policy_id is "", but the cloud has/,
  },
  {
    row: "If that port is deleted in the same apply, the next one attaches a new NIC in place",
    edits: /^compute_instance_v2:drop:network.port@/,
    failure:
      /subject.(network|security_groups) is .*, but the cloud has \[\]$|would update compute_instance_v2.subject$/,
  },
  {
    row: "A target that does not fit the action is refused in the plan.",
    edits: /^lb_l7policy_v2:(remove|empty|drop):redirect_(pool_id|url|prefix)@/,
    failure: /is refused: .* is required for the action/,
  },
  {
    row: "Nova cannot move an attached volume, so an edit to `device` only warns",
    edits: /^compute_volume_attach_v2:(set|change|unknown):device/,
    failure: /device is .*, but the cloud has/,
  },
  {
    row: "`bit_length = 0` means unset, and keeps the secret",
    edits: /^keymanager_secret_v1:empty:bit_length/,
    failure: /bit_length is 0, but the cloud has/,
  },
];
