export { type Sandbox, startSandbox } from "./sandbox/index.ts";
