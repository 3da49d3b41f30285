import type { Sandbox, SandboxOptions } from "./sandbox/index.ts";

export { ApiError, CloudError } from "./cloud/errors.ts";
export type { Attributes, FieldsOf } from "./converge/attributes.ts";
export { type Arguments, type Attribute, named, type ObjectHandle } from "./converge/handles.ts";
export type { Lifecycle } from "./converge/lifecycles.ts";
export type { ObjectOptions, RollHooks, RunOptions, StackOptions } from "./converge/options.ts";
export * from "./converge/report.ts";
export { Stack } from "./converge/stack.ts";
export { type Result, resultOf, resultsOf } from "./converge/typed-results.ts";
export type { Filter } from "./reader/filter.ts";
export type { GetOptions, ListOptions, ReaderOptions } from "./reader/options.ts";
export { Reader, SeveralMatchesError } from "./reader/reader.ts";
export type { Handle } from "./schema/inferred.ts";
export * from "./services/kinds.ts";
export type { Sandbox };

/**
 * Starts an in-memory OpenStack API on loopback. Its code is loaded on the first call, as few programs need it.
 *
 * @example
 * const sandbox = await startSandbox();
 * const stack = new Stack({ name: "trial", env: sandbox.env("demo") });
 * stack.add(network, { name: "cluster" });
 * await stack.apply();
 * await sandbox.close();
 */
export async function startSandbox(options?: SandboxOptions): Promise<Sandbox> {
  return (await import("./sandbox/index.ts")).startSandbox(options);
}
