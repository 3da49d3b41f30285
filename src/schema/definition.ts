import { checkDuration } from "./duration.ts";
import { block, type Fields, string } from "./field.ts";
import type { Known, Seen } from "./inferred.ts";
import type { NaturalKey } from "./natural-key.ts";
import type { FindOp, Operations, Prerequisite, Rules } from "./operations.ts";
import { mapValues, type Values } from "./values.ts";

/** The operations that a `timeouts` block can name, with their defaults. */
export type Timeouts = Readonly<Partial<Record<"create" | "update" | "delete", string>>>;

export interface Declaration<F extends Fields> {
  readonly doc: string;
  readonly fields: F;
  readonly rules?: Rules<NoInfer<F>>;
}

interface ImportId<F extends Fields> {
  /** For the docs and for errors, such as `<router id>-route-<destination>-<next hop>`. */
  readonly format: string;
  /** Where the import id is more than the object's id. `undefined` refuses it. */
  parse?(text: string): { id: string; known?: Partial<Known<F>> } | undefined;
  /** The import id of the object that has this id in its collection, where the two differ. */
  of?(id: string, want: Known<F>): string;
}

export interface ResourceDeclaration<F extends Fields> extends Declaration<F> {
  readonly timeouts?: Timeouts;
  /** `false` if the object cannot be imported. By default the import id is the object's id. */
  readonly importId?: ImportId<NoInfer<F>> | false;
  /** The steps from each earlier version of upstream's state to the next. Their number is the state's version. */
  readonly upgrades?: readonly ((stored: Values) => Values)[];
  /** For an object that holds data: what its successor needs, which is looked up before a plan may replace it. */
  prerequisites?(planned: Readonly<Record<string, unknown>>): Prerequisite[];
  /** Its id is a name within the login's project, so another project's object may have it too. */
  readonly isNamedInProject?: boolean;
  /** How the reconciler finds the object, having no state. */
  readonly find?: NaturalKey<NoInfer<F>>;
}

export interface DataSourceDeclaration<F extends Fields> extends Declaration<F> {
  read(op: FindOp<NoInfer<F>>): Promise<Seen<NoInfer<F>> & { id: string }>;
}

export interface EphemeralDeclaration<F extends Fields> extends Declaration<F> {
  read(op: FindOp<NoInfer<F>>): Promise<Seen<NoInfer<F>>>;
}

interface Registered<Kind extends string> {
  readonly kind: Kind;
  readonly type: string;
}

/** A resource as the life cycle takes it: without its types, and with `id`, `region` and `timeouts` among its fields. */
export type ResourceDefinition = ResourceDeclaration<Fields> & Operations<Fields> & Registered<"resource">;
export type DataSourceDefinition = DataSourceDeclaration<Fields> & Registered<"data">;
export type EphemeralDefinition = EphemeralDeclaration<Fields> & Registered<"ephemeral">;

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
  declaration: ResourceDeclaration<F> & Operations<NoInfer<F>>,
): Resource<F> {
  const fields = { id, region, ...declaration.fields, ...timeoutsField(declaration.timeouts) };
  // The life cycle builds every operation's values from these same fields, so the types can be dropped here.
  return {
    fields: declaration.fields,
    definition: { ...declaration, kind: "resource", type, fields } as unknown as ResourceDefinition,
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
