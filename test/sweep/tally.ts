const FLAWS = ["failed runs", "orphans", "duplicates", "lost updates", "wrong states", "objects taken"] as const;
export const COUNTS = ["operations", "runs", "rivals", "look-alikes named", ...FLAWS] as const;

export interface Finding {
  flaw: (typeof FLAWS)[number];
  detail: string;
}

declare module "vitest" {
  interface TaskMeta {
    sweep?: Tally["counts"];
  }
}

/** What the sweep of one test has done and found. */
export class Tally {
  readonly counts = Object.fromEntries(COUNTS.map((name) => [name, 0])) as Record<(typeof COUNTS)[number], number>;
  readonly problems: string[] = [];
  /** The kinds of operation met so far. */
  readonly kinds = new Set<string>();

  addRun(label: string, findings: Finding[]): void {
    this.counts.runs++;
    for (const { flaw } of findings) this.counts[flaw]++;
    if (findings.length === 0) return;
    this.problems.push([label, ...findings.map(({ flaw, detail }) => `  ${flaw}: ${detail}`)].join("\n"));
  }
}
