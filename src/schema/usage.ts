// What an object takes from a project's quotas.
import type { Cloud } from "../cloud/cloud.ts";
import type { Service } from "../cloud/services.ts";
import type { Values } from "./values.ts";

export interface Allowance {
  readonly limit: number;
  readonly used: number;
}

/** Where one service tells a project's limits. */
export interface QuotaSource {
  readonly service: Service;
  /** By the keys with which the limits are set. A negative limit is none. */
  read(cloud: Cloud, project: string): Promise<Readonly<Record<string, Allowance>>>;
}

export interface Quota {
  readonly source: QuotaSource;
  readonly key: string;
  /** What it counts, in the plural, such as "cores". */
  readonly unit: string;
  /** Each object has the whole limit to itself. */
  readonly isPerObject?: boolean;
  /** Counts what is in use, where the service does not tell. It is called only under a limit. */
  count?(cloud: Cloud, project: string, parent: string | undefined): Promise<number>;
}

/** Stands for the id of a parent that the plan has yet to create. */
export const NEW_PARENT = "(new)";

export interface Use {
  readonly quota: Quota;
  /** The least that it takes. */
  readonly amount: number;
  /** Why it may take more, and how much at most. */
  readonly doubt?: { readonly reason: string; readonly most: number } | undefined;
  /** What it takes for a moment while it is written, where that is more. */
  readonly peak?: number;
  /** The id of the object whose contents the limit applies to, such as a zone. */
  readonly parent?: string;
  /** The id of what is counted, so that a delete which two resources describe frees it once. */
  readonly id?: string | undefined;
  /** The service counts it, and never refuses it. */
  readonly isUnenforced?: boolean;
}

/** What is known about the whole plan. The provider sees one resource at a time, and knows none of it. */
export interface PlanFacts {
  /** Whether a resource of the state has this id. */
  manages(id: string): boolean;
  /** Whether it is certain that the configuration has no block of a type that starts like this. */
  lacks(typePrefix: string): boolean;
  /** Whether the plan creates exactly one object of the type. */
  createsOne(type: string): boolean;
}

export interface UsageOp extends PlanFacts {
  readonly cloud: Cloud;
  /** As definitions see them. An argument is unknown only if the configuration gives it an unknown value. */
  readonly values: Values;
  /** An update is counted twice: with its values before, and with those after. A delete tells what it frees. */
  readonly event: "create" | "update" | "delete";
  /** With the values after an update: those before it. */
  readonly prior?: Values | undefined;
}

export interface Usage {
  /** An update that changes none of these arguments takes nothing more. */
  readonly dependsOn?: readonly string[];
  /** A text is a reason why the use cannot be told at all. */
  count(op: UsageOp): readonly (Use | string)[] | Promise<readonly (Use | string)[]>;
}

/** The limits that a quota resource sets. */
export interface LimitChange {
  readonly service: Service;
  readonly project: unknown;
  readonly limits: Readonly<Record<string, unknown>>;
}
