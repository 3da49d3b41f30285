import { defineConfig } from "vitest/config";
import base from "./vitest.config.ts";

export default defineConfig({
  test: {
    ...base.test,
    // The real cloud also judges the expectations that the sandbox is held to.
    include: ["test/{scenarios,sandbox}/**/*.test.ts", "test/**/*.real.test.ts"],
    exclude: ["**/node_modules/**", "test/sandbox/controls.test.ts"],
    globalSetup: ["test/support/global-setup.ts", "test/support/real-cloud-setup.ts"],
    reporters: ["default", "./test/support/real-types.ts"],
    maxWorkers: 4, // they mostly wait for the cloud
    testTimeout: 900_000,
  },
});
