export { type Arguments, type Attribute, named, type ObjectHandle } from "./reconcile/handles.ts";
export * from "./reconcile/kinds.ts";
export type { Lifecycle, ObjectOptions, StackOptions } from "./reconcile/options.ts";
export * from "./reconcile/report.ts";
export type { RunOptions } from "./reconcile/run.ts";
export { Stack } from "./reconcile/stack.ts";
export { type Sandbox, startSandbox } from "./sandbox/index.ts";
export type { Handle } from "./schema/inferred.ts";
