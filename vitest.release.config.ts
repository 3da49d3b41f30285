import { defineConfig } from "vitest/config";
import base from "./vitest.config.ts";

// Tests what `npm run package` has written.
export default defineConfig({ test: { ...base.test, include: ["test/release/*.test.ts"], exclude: [] } });
