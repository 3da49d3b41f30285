// The kinds that need more than their definitions say. `npm run kinds` adds the others.
import { kind } from "../../kit/kind.ts";
import * as resources from "./index.ts";

// A change of its tags would update the whole stack.
export const heatStack = kind({ name: "Heat stack" }, resources.stack, {
  mark: undefined,
  unique: true,
  holdsData: true,
  releasesLate: true,
  concealed: ["parameters", "environment_opts", "template_opts", "outputs"],
});
