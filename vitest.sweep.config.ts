import { defineConfig } from "vitest/config";
import base, { SETUP_FILES } from "./vitest.config.ts";

export default defineConfig({
  test: {
    ...base.test,
    include: ["test/scenarios/**/*.test.ts", "test/sweep/converge.test.ts"],
    setupFiles: [...SETUP_FILES, "test/sweep/setup.ts"],
    reporters: ["default", "./test/sweep/reporter.ts"],
    provide: { wholeSweep: true },
    testTimeout: 900_000,
  },
});
