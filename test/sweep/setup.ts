import { sweepScenarios } from "./rig.ts";

sweepScenarios();
