import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export const SETUP_FILES = ["test/support/fresh-modules.ts", "test/support/forget-user-cloud.ts"];

export default defineConfig({
  test: {
    include: ["{src,test,scripts}/**/*.test.ts"],
    exclude: ["**/node_modules/**", "**/*.real.test.ts", "test/release/**"],
    globalSetup: ["test/support/global-setup.ts"],
    setupFiles: SETUP_FILES,
    sequence: { setupFiles: "list" },
    // A new process for each file would load and warm up the same libraries every time.
    isolate: false,
    // Workers mostly wait for an engine, so the main process needs no core of its own.
    maxWorkers: availableParallelism(),
    // The default of a second is too short for a busy machine.
    expect: { poll: { timeout: 30_000 } },
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
