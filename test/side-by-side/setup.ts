import { type Rig, useRig } from "../support/scenario.ts";
import { Recorder } from "./recorder.ts";
import type { Side } from "./recording.ts";
import { SharedWorkspace } from "./shared-workspace.ts";

function rigFor(side: Side): Rig {
  const suffix = ` [${side}]`;
  return {
    suffix,
    Judge: Recorder,
    workspace(env, _cloud, { task }, steps) {
      const title = task.name.slice(0, -suffix.length);
      return new SharedWorkspace(env, { title, side, name: "", stepCount: steps.length, steps: [] });
    },
  };
}

useRig(rigFor("peer"), rigFor("ours"));
