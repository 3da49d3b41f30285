import type { ProviderArguments } from "../cloud/settings/arguments.ts";
import type { Timeouts } from "../schema/definition.ts";
import type { Handle } from "../schema/inferred.ts";
import type { KindWithAddresses } from "../services/converge.ts";
import type { Lifecycle } from "./lifecycles.ts";
import type { ObjectReport, ProgressEvent } from "./report.ts";

export interface StackOptions {
  /** Tells its objects from those of other stacks in the project. All stacks without a name count as one. */
  readonly name?: string | undefined;
  /** The provider block's settings for the connection, such as `cloud` or `region`. */
  readonly provider?: ProviderArguments | undefined;
  /** Where `OS_*` variables come from. By default `process.env`. */
  readonly env?: Record<string, string | undefined> | undefined;
  /** Where to look for `clouds.yaml` first. */
  readonly cwd?: string | undefined;
  /** How many objects are worked on at once. By default 16. */
  readonly parallelism?: number | undefined;
  /** The first pause before a retry; all other pauses scale with it. By default 250. Lower it for a sandbox only. */
  readonly backoffMs?: number | undefined;
}

/** Steps of a roll that only the caller knows. Each may be called again for a server if a run is cut short. */
export interface RollHooks {
  /** Called before a server is deleted for its successor. If it throws, the server stays and the roll stops. */
  readonly drain?: ((server: ObjectReport, signal: AbortSignal | undefined) => unknown) | undefined;
  /**
   * Called once the successor and all that refers to it are in place. It should wait until the server is healthy. If it
   * throws or gives `false`, the roll stops.
   */
  readonly checkHealth?: ((server: ObjectReport, signal: AbortSignal | undefined) => unknown) | undefined;
}

export interface RunOptions extends RollHooks {
  /** Replaces the servers that are outdated, in the order of their declarations. */
  readonly roll?: boolean | undefined;
  /** How many servers a roll takes down at once. By default 1. */
  readonly maxUnavailable?: number | undefined;
  /** Also deletes the objects that hold data and are no longer declared. */
  readonly deleteData?: boolean | undefined;
  /** Ends every wait and starts nothing more. The report tells how far the run came. */
  readonly signal?: AbortSignal | undefined;
  readonly onEvent?: ((event: ProgressEvent) => void) | undefined;
  /** Called if the run has to wait for another run of the same stack. */
  readonly onLockWait?: (() => void) | undefined;
  /** Marks the declared objects that have no stack's mark, so that the stack may change and delete them. */
  readonly adopt?: boolean | undefined;
  /** As `adopt`, and also takes the declared objects that carry this former name of the stack, or `"unnamed"`. */
  readonly adoptFrom?: string | undefined;
  /** `false` writes without the stack's lock, for a login that may not create it. Only one run may then write at once. */
  readonly lock?: boolean | undefined;
  /** `false` tries the writes even if they do not fit the quotas, or name what the cloud does not show. */
  readonly preflight?: boolean | undefined;
}

export interface ObjectOptions<K extends string = string> {
  readonly lifecycle?: Lifecycle;
  /** What reports call it. */
  readonly label?: string;
  /** The name that it had. The stack's own object of that name is renamed, unless one has the new name already. */
  readonly formerName?: string | undefined;
  /** Objects to create before it and delete after it, beyond those that its arguments refer to. */
  readonly dependsOn?: readonly Handle<string>[];
  /** Removes the tags that `tags` does not list, whoever added them. */
  readonly exactTags?: boolean;
  /** The services that it fronts. The report lists their addresses; they are not sent to the cloud. */
  readonly services?: K extends KindWithAddresses ? readonly string[] : never;
  readonly timeouts?: Timeouts;
}
