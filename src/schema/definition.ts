import type { Cloud } from "../cloud/cloud.ts";
import type { ChildCollection, Collection, Row } from "../cloud/rest/collection.ts";
import { checkDuration } from "./duration.ts";
import type { Feature } from "./feature.ts";
import { block, string } from "./field.ts";
import type { Absent, Identity } from "./identity.ts";
import type { Seen } from "./inferred.ts";
import type { Keys, List, Listed } from "./listing.ts";
import type { ActionOp, FindOp, Operations, Prerequisite, Rules } from "./operations.ts";
import type { Fields } from "./spec.ts";
import type { LimitChange, Usage } from "./usage.ts";
import { mapValues, type Values } from "./values.ts";

/** The operations that a `timeouts` block can name, with their defaults. */
export type Timeouts = Readonly<Partial<Record<"create" | "update" | "delete", string>>>;

export interface Declaration<F extends Fields> {
  readonly doc: string;
  readonly fields: F;
  readonly rules?: Rules<NoInfer<F>>;
}

/** Data that a change destroys for good. */
export interface Erasure {
  /** Such as "the volume". The id follows it. */
  readonly what: string;
  readonly id: string;
  readonly sizeGb?: number | undefined;
}

export interface ResourceDeclaration<F extends Fields> extends Declaration<F> {
  readonly timeouts?: Timeouts;
  /** A plan that creates one is refused if the cloud lacks this. */
  readonly needs?: Feature;
  /** Where its objects live, if each is one object of a REST collection. `restResource` sets it. */
  readonly collection?: Collection | ChildCollection;
  /** The steps from each earlier version of upstream's state to the next. Their number is the state's version. */
  readonly upgrades?: readonly ((stored: Values) => Values)[];
  /** For an object that holds data: what its successor needs, which is looked up before a plan may replace it. */
  prerequisites?(planned: Readonly<Record<string, unknown>>): Prerequisite[];
  /** What an object takes from its project's quotas. */
  readonly usage?: readonly Usage[];
  /** For a quota: the limits that these planned values set. */
  setsLimits?(planned: Values): LimitChange;
  /** The disks that go when the object is deleted or, with `after`, updated to those values. */
  readonly erases?: ((cloud: Cloud, before: Values, after?: Values) => Promise<Erasure[]>) | undefined;
  /** Its id is a name within the login's project, so another project's object may have it too. */
  readonly isNamedInProject?: boolean;
  /** The service that made the object and looks after it, such as "Neutron". Users leave such objects alone. */
  managedBy?(found: Listed): string | undefined;
}

/** Which objects of a type exist, and what identifies one. `restResource` derives it. */
export interface Discoverable<F extends Fields> {
  readonly identity: Identity<F> | Absent;
  readonly list: List | Absent;
  readonly keys: Keys<F>;
}

export interface DataSourceDeclaration<F extends Fields> extends Declaration<F> {
  read(op: FindOp<NoInfer<F>>): Promise<Seen<NoInfer<F>> & { id: string }>;
  /** How it finds its matches. The `list` block of the resource of this type takes the same filters. */
  readonly search?: {
    /** Computed fields among them are ignored. */
    readonly filters: Fields;
    /** Even a required filter may be unset, but for the parent. */
    rows(op: FindOp<NoInfer<F>>): Promise<readonly Row[]>;
  };
}

export interface EphemeralDeclaration<F extends Fields> extends Declaration<F> {
  read(op: FindOp<NoInfer<F>>): Promise<Seen<NoInfer<F>>>;
}

export interface ActionDeclaration<F extends Fields> extends Declaration<F> {
  /** The default of its `timeout` argument. */
  readonly timeout: string;
  /** Ends when the cloud has carried the action out. */
  invoke(op: ActionOp<NoInfer<F>>): Promise<void>;
}

interface Registered<Kind extends string> {
  readonly kind: Kind;
  readonly type: string;
}

/** A resource as the life cycle takes it: without its types, and with `id`, `region` and `timeouts` among its fields. */
export type ResourceDefinition = ResourceDeclaration<Fields> &
  Discoverable<Fields> &
  Operations<Fields> &
  Registered<"resource">;
export type DataSourceDefinition = DataSourceDeclaration<Fields> & Registered<"data">;
export type EphemeralDefinition = EphemeralDeclaration<Fields> & Registered<"ephemeral">;
export type ActionDefinition = ActionDeclaration<Fields> & Registered<"action">;

export interface Resource<F extends Fields = Fields> {
  readonly fields: F;
  readonly definition: ResourceDefinition;
}

const id = string("The object's id.").auto();
/** Upstream does not call the region computed in some data sources: those list this among their fields. */
export const plainRegion = string("The region. It defaults to the provider's.");
const region = plainRegion.auto().forceNew();

function timeoutsField(timeouts: Timeouts | undefined): Fields {
  if (!timeouts) return {};
  const limits = mapValues(timeouts, (limit, operation) =>
    string(`Time allowed to ${operation} it. Defaults to \`${limit}\`.`).check(checkDuration),
  );
  return { timeouts: block("How long to wait and retry.", limits) };
}

/** Defines a resource by writing its operations. For a plain REST object, use `restResource`. */
export function resource<F extends Fields>(
  type: string,
  declaration: ResourceDeclaration<F> & Discoverable<NoInfer<F>> & Operations<NoInfer<F>>,
): Resource<F> {
  const fields = { id, region, ...declaration.fields, ...timeoutsField(declaration.timeouts) };
  // The life cycle builds every operation's values from these same fields, so the types can be dropped here.
  return {
    fields: declaration.fields,
    definition: {
      ...declaration,
      kind: "resource",
      type,
      fields,
    } as unknown as ResourceDefinition,
  };
}

/** Defines a data source by writing its read. To find one object of a resource's kind, use `lookup`. */
export function dataSource<F extends Fields>(
  type: string,
  declaration: DataSourceDeclaration<F>,
): DataSourceDefinition {
  return {
    ...declaration,
    kind: "data",
    type,
    fields: { id, region, ...declaration.fields },
  } as unknown as DataSourceDefinition;
}

/** Defines an ephemeral resource: a read whose result the engines keep out of plans and state. It holds nothing open. */
export function ephemeral<F extends Fields>(type: string, declaration: EphemeralDeclaration<F>): EphemeralDefinition {
  return { ...declaration, kind: "ephemeral", type } as unknown as EphemeralDefinition;
}

/** Defines an action: work that Terraform starts on request or around a resource's change. It leaves no state. */
export function action<F extends Fields>(type: string, declaration: ActionDeclaration<F>): ActionDefinition {
  const timeout = string("How long it may wait and retry.").check(checkDuration).default(declaration.timeout);
  const fields = { region: plainRegion, ...declaration.fields, timeout };
  return { ...declaration, kind: "action", type, fields } as unknown as ActionDefinition;
}
