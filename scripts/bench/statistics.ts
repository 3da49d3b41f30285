export interface Spread {
  median: number;
  min: number;
  max: number;
}

export function spreadOf(values: number[]): Spread {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  const [below = Number.NaN, above = Number.NaN] = [sorted[Math.floor(middle)], sorted[Math.ceil(middle)]];
  return { median: (below + above) / 2, min: Math.min(...values), max: Math.max(...values) };
}

/** Divides run by run, so that a slow minute on the machine cancels out. */
export const pairedRatios = (dividends: number[], divisors: number[]): number[] =>
  dividends.map((dividend, run) => dividend / (divisors[run] ?? Number.NaN));

/** Runs the tasks one at a time, in reverse order every other round. Returns each one's results. */
export async function runAlternately<T>(rounds: number, tasks: (() => Promise<T>)[]): Promise<T[][]> {
  const lanes = tasks.map((run) => ({ run, results: [] as T[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { run, results } of round % 2 ? lanes.toReversed() : lanes) results.push(await run());
  }
  return lanes.map(({ results }) => results);
}
