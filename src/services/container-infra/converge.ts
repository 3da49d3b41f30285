// The kinds that need more than their definitions say. `npm run kinds` adds the others.
import { kind } from "../../kit/kind.ts";
import * as resources from "./index.ts";

export const cluster = kind({ name: "cluster" }, resources.cluster, { holdsData: true, releasesLate: true });
