import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{src,test,scripts}/**/*.test.ts"],
    exclude: ["**/node_modules/**", "**/*.real.test.ts", "test/release/**"],
    globalSetup: ["test/support/global-setup.ts"],
    setupFiles: ["test/support/forget-user-cloud.ts"],
    // Workers mostly wait for an engine, so the main process needs no core of its own.
    maxWorkers: availableParallelism(),
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
