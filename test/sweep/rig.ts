// Runs scenarios through an engine, one change at a time. Each change is tried with faults before the engine gets its
// result.
import { Provider } from "../../src/provider/service.ts";
import type { Sandbox } from "../../src/sandbox/index.ts";
import { Judge } from "../support/judge.ts";
import { useRig } from "../support/scenario.ts";
import type { MakeProvider } from "../support/warm-provider.ts";
import { Workspace } from "../support/workspace.ts";
import { Operation, type Setting } from "./operation.ts";
import { draw, tallyOf } from "./seed.ts";
import { sweep } from "./sweep.ts";
import type { Tally } from "./tally.ts";

const ONE_AT_A_TIME = { TF_CLI_ARGS_apply: "-parallelism=1", TF_CLI_ARGS_destroy: "-parallelism=1" };

/** Leaves out the phases that bring no new kind of write. */
class WritesOnly extends Judge {
  override async settles(): Promise<void> {}
  override async lists(): Promise<void> {}
  override async imports(): Promise<void> {}
  override async recovers(): Promise<void> {}
  override async toleratesStaleState(): Promise<void> {}
}

function sweepingProvider(sandbox: Sandbox, tally: Tally, chosen: (label: string) => boolean): MakeProvider {
  return (options) => {
    let setting: Setting;
    return new (class extends Provider {
      override configureProvider(configure) {
        setting = { sandbox, options, configure };
        return super.configureProvider(configure);
      }

      override async applyResourceChange(request) {
        return (await sweep(new Operation(setting, request), tally, chosen)).reply;
      }
    })(options);
  };
}

/** Turns this test file's scenarios into sweeps that make the given share of all runs. */
export function sweepScenarios(share = 1): void {
  useRig({
    Judge: WritesOnly,
    workspace(env, { sandbox }, context) {
      const chosen = (label: string): boolean => draw(`${context.task.name} ${label}`) < share;
      return new Workspace(
        { ...env, ...ONE_AT_A_TIME },
        sweepingProvider(sandbox as Sandbox, tallyOf(context), chosen),
      );
    },
  });
}
