// Every test suite, chosen with `--mode`. They are not Vitest projects, which cannot have reporters of their own.
import { availableParallelism } from "node:os";
import { defineConfig, type TestUserConfig } from "vitest/config";

const SETUP_FILES = ["test/support/fresh-modules.ts", "test/support/forget-user-cloud.ts"];

// These spend their time building and launching programs, so they are a suite of their own.
const COMMAND_TESTS = [
  "test/teams/*.test.ts",
  "test/tools/{cli,cluster,converge,exec,executable,install,interrupts,package,recover,secrets}.test.ts",
];

// These repeat each write under many faults, which would take `npm test` past five minutes on a slow machine.
const FAULT_TESTS = ["test/faults/*.test.ts", "test/converge/killed*.test.ts"];

const NEVER_ON_THE_SANDBOX = ["**/node_modules/**", "**/*.real.test.ts"];

const sandbox: TestUserConfig = {
  include: ["{src,test,scripts}/**/*.test.ts"],
  exclude: [...NEVER_ON_THE_SANDBOX, "test/release/**", "test/estate/**", ...COMMAND_TESTS, ...FAULT_TESTS],
  globalSetup: ["test/support/global-setup.ts"],
  setupFiles: SETUP_FILES,
  sequence: { setupFiles: "list" },
  // A new process for each file would load and warm up the same libraries every time.
  isolate: false,
  // Workers often wait for an engine or a timer, so one more than the cores keeps those busy.
  maxWorkers: availableParallelism() + 1,
  // The default of a second is too short for a busy machine.
  expect: { poll: { timeout: 30_000 } },
  testTimeout: 180_000,
  hookTimeout: 180_000,
};

const faults: TestUserConfig = { ...sandbox, include: FAULT_TESTS, exclude: NEVER_ON_THE_SANDBOX };

const real: TestUserConfig = {
  ...sandbox,
  // The sandbox's own tests run on the real cloud too, which shows that the two agree.
  include: ["test/{scenarios,sandbox}/**/*.test.ts", "test/**/*.real.test.ts"],
  exclude: ["**/node_modules/**", "test/sandbox/controls.test.ts"],
  globalSetup: ["test/support/global-setup.ts", "test/support/real-cloud-setup.ts"],
  reporters: ["default", "./test/support/real-types.ts"],
  maxWorkers: 4, // they mostly wait for the cloud
  testTimeout: 900_000,
};

// Tests what `npm run package` has written.
const release: TestUserConfig = { ...sandbox, include: ["test/release/*.test.ts"], exclude: [] };

// Runs the built command as users would, with every engine on PATH, Git and Terragrunt.
const commands: TestUserConfig = {
  ...sandbox,
  include: COMMAND_TESTS,
  exclude: [],
  maxWorkers: availableParallelism(),
  globalSetup: ["test/support/global-setup.ts", "test/teams/setup.ts"],
};

const sweep: TestUserConfig = {
  ...sandbox,
  include: ["test/scenarios/**/*.test.ts", "test/sweep/converge.test.ts", "test/converge/killed*.test.ts"],
  setupFiles: [...SETUP_FILES, "test/sweep/setup.ts"],
  reporters: ["default", "./test/sweep/reporter.ts"],
  provide: { wholeSweep: true },
  maxWorkers: availableParallelism(),
  testTimeout: 900_000,
};

// Started by `npm run compare`, which provides the peer and the folder for the recordings.
const compare: TestUserConfig = {
  ...(process.env.STACKWRIGHT_COMPARE_SANDBOX ? sandbox : real),
  include: ["test/scenarios/**/*.test.ts", "test/side-by-side/plain/*.ts"],
  setupFiles: [...SETUP_FILES, "test/side-by-side/setup.ts"],
  testTimeout: 1_800_000,
  hookTimeout: 600_000,
};

// It adopts the test cloud's own projects, so nothing else may run there meanwhile.
const estate: TestUserConfig = { ...real, include: ["test/estate/*.test.ts"], exclude: [], hookTimeout: 1_800_000 };

// Vitest's default mode is "test".
const SUITES = new Map(Object.entries({ test: sandbox, faults, real, release, commands, sweep, compare, estate }));

export default defineConfig(({ mode }) => {
  const test = SUITES.get(mode);
  if (!test) throw new Error(`There is no test suite "${mode}". The modes are: ${[...SUITES.keys()].join(", ")}.`);
  return { test };
});
