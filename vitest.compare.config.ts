// Started by `npm run compare`, which provides the peer and the folder for the recordings.
import { defineConfig } from "vitest/config";
import base, { SETUP_FILES } from "./vitest.config.ts";
import real from "./vitest.real.config.ts";

export default defineConfig({
  test: {
    ...(process.env.STACKWRIGHT_COMPARE_SANDBOX ? base.test : real.test),
    include: ["test/scenarios/**/*.test.ts", "test/side-by-side/plain/*.ts"],
    setupFiles: [...SETUP_FILES, "test/side-by-side/setup.ts"],
    testTimeout: 1_800_000,
    hookTimeout: 600_000,
  },
});
