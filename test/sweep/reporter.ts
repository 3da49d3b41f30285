import type { Reporter, TestModule } from "vitest/node";
import { COUNTS } from "./tally.ts";

export default class Totals implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const tallies = modules.flatMap(({ children }) =>
      [...children.allTests()].flatMap((test) => test.meta().sweep ?? []),
    );
    const totals = COUNTS.map((name) => `${tallies.reduce((sum, each) => sum + each[name], 0)} ${name}`);
    console.log(`Sweep: ${totals.join(", ")}`);
  }
}
