// A seeded share of the sweep, over one scenario file of most services. `npm run sweep` runs all of it.
import { sweepScenarios } from "./rig.ts";

sweepScenarios(0.06);

await import("../scenarios/network/router-route.test.ts");
await import("../scenarios/volume/volume-attach.test.ts");
await import("../scenarios/load-balancer/traffic.test.ts");
