import type { Sandbox, SandboxOptions } from "./sandbox/index.ts";

export { type Arguments, type Attribute, named, type ObjectHandle } from "./converge/handles.ts";
export * from "./converge/kinds.ts";
export type { Lifecycle } from "./converge/lifecycles.ts";
export type { ObjectOptions, RunOptions, StackOptions } from "./converge/options.ts";
export * from "./converge/report.ts";
export { Stack } from "./converge/stack.ts";
export type { Handle } from "./schema/inferred.ts";
export type { Sandbox };

/** Starts an in-memory OpenStack API on loopback. Its code is loaded only now, since most programs never need it. */
export async function startSandbox(options?: SandboxOptions): Promise<Sandbox> {
  return (await import("./sandbox/index.ts")).startSandbox(options);
}
