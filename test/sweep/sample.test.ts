// A seeded share of the sweep, over one scenario file of most services. `npm run sweep` runs all of it.
import { sweepScenarios } from "./rig.ts";

sweepScenarios(0.06);

await import("../scenarios/networking/router-route.test.ts");
await import("../scenarios/blockstorage/volume-attach.test.ts");
await import("../scenarios/load-balancers/traffic.test.ts");
