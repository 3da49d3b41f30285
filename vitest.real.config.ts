import { defineConfig } from "vitest/config";
import base from "./vitest.config.ts";

export default defineConfig({
  test: {
    ...base.test,
    include: ["test/scenarios/**/*.test.ts", "test/**/*.real.test.ts"],
    exclude: ["**/node_modules/**"],
    globalSetup: ["test/support/global-setup.ts", "test/support/real-cloud-setup.ts"],
    testTimeout: 900_000,
  },
});
