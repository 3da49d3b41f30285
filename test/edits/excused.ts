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
];
