import { defineConfig } from "vitest/config";
import base from "./vitest.config.ts";

export default defineConfig({
  test: {
    ...base.test,
    include: ["test/scenarios/**/*.test.ts", "test/sweep/converge.test.ts"],
    setupFiles: ["test/support/forget-user-cloud.ts", "test/sweep/setup.ts"],
    reporters: ["default", "./test/sweep/reporter.ts"],
    provide: { wholeSweep: true },
    testTimeout: 900_000,
  },
});
