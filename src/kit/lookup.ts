import type { Query } from "../cloud/connection.ts";
import type { Collection, Row } from "../cloud/rest/collection.ts";
import { type DataSourceDefinition, type Declaration, dataSource } from "../schema/definition.ts";
import { Field } from "../schema/field.ts";
import type { Known, Name, Seen, State } from "../schema/inferred.ts";
import type { FindOp, Op, Rules } from "../schema/operations.ts";
import type { Emptiness, Fields, Mode, Spec } from "../schema/spec.ts";
import { mapValues, NOT_READ } from "../schema/values.ts";
import { plainValues } from "./plain.ts";
import type { RestResource } from "./rest-resource.ts";
import { onlyMatch, sample, search } from "./search.ts";

/** How a data source finds objects of a resource's kind. */
export interface Selection<R extends Row, F extends Fields, Own extends Fields> {
  /** The resource's fields to filter by. Each must be a key of the row. */
  readonly filters: readonly Name<F>[];
  /** Further fields. Each maps to its API key, as a filter unless it is computed; a `providerOnly` one is left to the hooks. */
  readonly fields?: Own;
  readonly rules?: Rules<NoInfer<Own>>;
  /** Adds to the list's query; `undefined` withholds a filter that the service does not know. */
  query?(want: State<NoInfer<Own>>): Query;
  /** Narrows or orders the matches. */
  refine?(rows: R[], op: FindOp<NoInfer<Own>>): R[] | Promise<R[]>;
}

interface LookupDeclaration<R extends Row, F extends Fields, Own extends Fields> extends Selection<R, F, Own> {
  readonly doc: string;
  /** The resource's fields to export. One that is also a filter is both optional and computed. */
  readonly outputs: readonly Name<F>[];
  /** Values that are neither the resource's nor a key of the row. */
  read?(row: R, op: FindOp<NoInfer<Own>>): Partial<Seen<NoInfer<Own>>> | Promise<Partial<Seen<NoInfer<Own>>>>;
}

/** A resource's field, for use in a data source. It keeps its type and meaning, and loses the flags about writing. */
function asLookupField(
  { doc, shape, apiKey, ref, canonical, checks, choices, sensitive, empty }: Spec,
  mode: Mode,
): Field<unknown> {
  const read: Emptiness = { zero: empty?.zero === "unset" ? "unset" : undefined, stored: empty?.stored };
  return new Field({ doc, shape, apiKey, ref, canonical, checks, choices, sensitive, empty: read, mode });
}

export function pickFields(from: Fields, names: readonly string[], modeOf: (name: string) => Mode): Fields {
  const picked = Object.fromEntries(Object.entries(from).filter(([name]) => names.includes(name)));
  return mapValues(picked, ({ spec }, name) => asLookupField(spec, modeOf(name)));
}

export async function select<R extends Row, F extends Fields, Own extends Fields>(
  source: RestResource<R, F>,
  selection: Selection<R, F, Own>,
  fields: Fields,
  op: FindOp<Fields>,
): Promise<R[]> {
  const typed = op as FindOp<Own>;
  const rows = await search(op.cloud, source.collection, fields, op.want, selection.query?.(typed.want));
  return selection.refine?.(rows, typed) ?? rows;
}

/** Reads the picked fields of a row as the resource does on an import. */
export function rowReader<R extends Row, F extends Fields>(
  source: RestResource<R, F>,
  picked: Fields,
): (row: R, op: Op) => Promise<Seen<Fields>> {
  const nothingKnown = mapValues(source.fields, ({ spec: { shape } }) =>
    shape.kind === "map" ? {} : "of" in shape ? [] : undefined,
  );
  return (row, op) =>
    source.readRow(row, { ...op, id: row.id, known: nothingKnown as Known<F>, importing: true }, picked) as Promise<
      Seen<Fields>
    >;
}

/** A data source that finds exactly one object of a resource's kind, and reads it as the resource does. */
export function lookup<R extends Row, F extends Fields, Own extends Fields = Record<never, never>>(
  source: RestResource<R, F>,
  declaration: LookupDeclaration<NoInfer<R>, NoInfer<F>, Own>,
  type = source.definition.type,
): DataSourceDefinition {
  const filters: readonly string[] = declaration.filters;
  const outputs: readonly string[] = declaration.outputs;
  const modeOf = (name: string): Mode =>
    !filters.includes(name) ? "computed" : outputs.includes(name) ? "auto" : "optional";
  const picked = pickFields(source.fields, [...filters, ...outputs], modeOf);
  const { region: _, ...own }: Fields = declaration.fields ?? {};
  const fields = { ...picked, ...declaration.fields };
  const readPicked = rowReader(source, picked);
  return dataSource<Fields>(type, {
    doc: declaration.doc,
    fields,
    rules: declaration.rules as Rules<Fields> | undefined,
    search: { filters: fields, rows: (op) => select(source, declaration, fields, op) },
    async read(op) {
      const { collection } = source;
      const matches = await select(source, declaration, fields, op);
      const row = await onlyMatch(collection.name, matches, op.want, sample(op.cloud, collection));
      const seen = {
        ...(await readPicked(row, op)),
        ...plainValues(own, row),
        ...(await declaration.read?.(row, op as FindOp<Own>)),
      };
      // A filter by some members, such as tags, keeps its configured value and is not read from the object.
      const memberFilters = Object.entries(fields).filter(
        ([, { spec }]) => spec.mode === "optional" && spec.shape.kind === "set",
      );
      return { ...seen, ...Object.fromEntries(memberFilters.map(([name]) => [name, NOT_READ])), id: row.id };
    },
  });
}

interface PlainLookupDeclaration<R extends Row, F extends Fields> extends Declaration<F> {
  /** Adds to the list's query; `undefined` withholds a filter that the service does not know. */
  query?(want: State<NoInfer<F>>): Query;
  /** Values that are no plain key of the row. */
  read?(row: R): Partial<Seen<NoInfer<F>>> & { id?: string };
}

/** Like `lookup`, for objects that no resource manages. Each field maps to its API key. */
export function plainLookup<R extends Row, F extends Fields>(
  type: string,
  collection: Collection<R>,
  { doc, fields, query, read }: PlainLookupDeclaration<NoInfer<R>, F>,
): DataSourceDefinition {
  return dataSource(type, {
    doc,
    fields,
    async read({ cloud, want }) {
      const matches = await search(cloud, collection, fields, want, query?.(want));
      const row = await onlyMatch(collection.name, matches, want, sample(cloud, collection));
      return { ...(plainValues(fields, row) as Seen<F>), id: row.id, ...read?.(row) };
    },
  });
}
