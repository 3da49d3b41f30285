// Differences that are deliberate and safe. A deletion is never excused.
interface Excuse {
  /** Quoted from docs/differences.md. */
  row: string;
  /** Matches the ids of the edits. */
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
];
