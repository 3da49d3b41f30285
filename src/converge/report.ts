import type { Lifecycle } from "./lifecycles.ts";

export type Json = null | string | number | boolean | Json[] | { [key: string]: Json };

/** Stands in a plan for a value that only the apply will tell. */
export const KNOWN_AFTER_APPLY = "(known after apply)";
/** Stands for both sides of a sensitive change, and for any text that looks like a secret. */
export const SENSITIVE = "(sensitive)";

export type Action = "none" | "create" | "update" | "replace" | "delete";

/**
 * - `planned`: its action has not been carried out.
 * - `done`: its action was carried out, or it needed none.
 * - `held`: its action needs an option that the run was not given, `roll` or `deleteData`. The run goes on without it.
 * - `refused`: its declaration cannot be met, so the run writes nothing at all.
 * - `failed`: the cloud failed, which holds back only its dependants.
 * - `skipped`: something that it needs failed, or the run was interrupted.
 */
export type Status = "planned" | "done" | "held" | "refused" | "failed" | "skipped";

export interface FieldChange {
  readonly field: string;
  /** `null` for a new object. */
  readonly before: Json;
  /** It may hold `KNOWN_AFTER_APPLY`, at any depth. */
  readonly after: Json;
  /** `before` and `after` are `SENSITIVE` in place of the values. */
  readonly sensitive: boolean;
}

export interface ObjectReport {
  /** The provider's type, such as `openstack_networking_port_v2`. */
  readonly type: string;
  /** Such as `port` or `security group`. */
  readonly kind: string;
  /** Such as `port "api-1"`. It starts with the kind, unless the declaration gave its own. */
  readonly label: string;
  readonly lifecycle: Lifecycle;
  readonly action: Action;
  readonly status: Status;
  /** With the action `none`, these are differences that the life cycle leaves alone. */
  readonly changes: readonly FieldChange[];
  /** Declared fields that the cloud does not show, so that they were not compared. */
  readonly unchecked: readonly string[];
  /** The arguments in which a server differs from its declaration, and that only a new server can take. */
  readonly outdated: readonly string[];
  /** Why its action is held. */
  readonly heldBecause?: string;
  readonly warnings: readonly string[];
  /** Why it was refused, failed or was skipped. */
  readonly error?: string;
  readonly id?: string;
  /** Whose mark the object carries: this stack's, none, or another stack's. Only its `own` are changed or deleted. */
  readonly mark?: "own" | "none" | "other";
  /** What the cloud shows, without any sensitive value. Empty while there is no object. */
  readonly attributes: Readonly<Record<string, Json>>;
  /** Its `key=value` tags, whoever set them. */
  readonly tagMap: Readonly<Record<string, string>>;
  /** What the cloud tells only once, such as a generated `private_key`. No other part of a report holds a secret. */
  readonly secrets: Readonly<Record<string, string>>;
}

/** Plain data: it survives `JSON.stringify`. */
export interface Report {
  readonly operation: "plan" | "apply" | "plan-destroy" | "destroy";
  /** No object was refused, failed or was skipped. */
  readonly ok: boolean;
  /** Some object has an action other than `none`. */
  readonly changed: boolean;
  /** In the order of declaration, and then those to delete as no longer declared. A destroy reverses the order. */
  readonly objects: readonly ObjectReport[];
  /** The addresses of the existing objects that front each service. */
  readonly services: Readonly<Record<string, readonly string[]>>;
}

/**
 * `planned` comes once for each object. `started` and `finished` surround the writes to one object, and one that is
 * held back has only `finished`. An event holds no secret.
 */
export interface ProgressEvent {
  readonly type: "planned" | "started" | "finished";
  readonly object: ObjectReport;
}
