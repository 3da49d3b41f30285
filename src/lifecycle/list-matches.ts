// The objects of a type that pass a list's filters. The service applies those that it can.
import type { Row } from "../cloud/rest/collection.ts";
import { isAbsent } from "../schema/identity.ts";
import { collect, type Listed, type ListOp } from "../schema/listing.ts";
import { isStated, sameMeaning } from "../schema/meaning.ts";
import type { Op } from "../schema/operations.ts";
import type { Fields } from "../schema/spec.ts";
import { mapValues, NOT_READ, type Values } from "../schema/values.ts";
import type { ListBlock } from "./list-block.ts";
import { present } from "./present.ts";

type ListingOp = Op & Pick<ListOp, "onGap">;

const statedIn = (fields: Fields, config: Values): [string, Fields[string]][] =>
  Object.entries(fields).filter(([name, { spec }]) => isStated(spec, config[name]));

/** The project that a filter names. It takes the place of the login's. */
export function namedProject({ resource }: ListBlock, config: Values): string | undefined {
  const ownerKeys = [...(resource.collection?.ownerKeys ?? []), "project_id", "tenant_id"];
  const named = ownerKeys.map((key) => config[key]).find(Boolean);
  return named ? String(named) : undefined;
}

async function wantedProject(block: ListBlock, { cloud }: Op, config: Values): Promise<string | undefined> {
  const named = namedProject(block, config);
  if (named || config.include_other_projects) return named;
  return (await cloud.connection.identity(cloud.deadline.signal)).projectId;
}

async function* listWanted(
  block: ListBlock,
  op: ListingOp,
  config: Values,
  rows?: readonly Row[],
): AsyncIterable<Listed> {
  const { list, keys, managedBy } = block.resource;
  if (isAbsent(list)) return;
  const projectId = await wantedProject(block, op, config);
  const parent = keys.parent && config[keys.parent] ? String(config[keys.parent]) : undefined;
  const compared = statedIn(block.compared, config);
  for await (const found of list({ cloud: op.cloud, parent, projectId, rows, onGap: op.onGap })) {
    const isInProject = !projectId || (found.projectId ?? projectId) === projectId;
    const fits = compared.every(
      ([name, { spec }]) => found.values[name] !== NOT_READ && sameMeaning(spec, config[name], found.values[name]),
    );
    if (isInProject && fits && (config.include_managed || !managedBy?.(found))) yield found;
  }
}

/** Those that the data source finds, in its order. One that looks in a parent is asked once for each. */
async function* listSearched(block: ListBlock, op: ListingOp, config: Values): AsyncIterable<Listed> {
  const { resource, dataSource, fields } = block;
  const { parent } = resource.keys;
  const filters = mapValues(fields, (_, name) => config[name] ?? null);
  const want = present({ ...dataSource?.fields, ...fields }, filters);
  const search = async (place: object): Promise<readonly Row[]> =>
    (await dataSource?.search?.rows({ ...op, want: { ...want, ...place } })) ?? [];
  const rows = parent ? undefined : await search({});
  const all = await collect(listWanted(block, op, config, rows));
  const parentOf = ({ values }: Listed): unknown => parent && values[parent];
  const byId = new Map(all.map((found) => [`${parentOf(found)} ${found.row?.id ?? found.id}`, found]));
  for (const parentId of new Set(all.map(parentOf))) {
    for (const { id } of rows ?? (await search({ [String(parent)]: parentId }))) {
      const found = byId.get(`${parentId} ${id}`);
      if (found) yield found;
    }
  }
}

/** Without a data source, the service is sent the keys that its collection is known to be filtered by. */
async function narrowedRows({ resource, compared }: ListBlock, op: Op, config: Values): Promise<Row[] | undefined> {
  const { collection } = resource;
  if (!collection?.bulk || !("path" in collection)) return undefined;
  const { narrowBy = [], filterText = String } = collection.recovery ?? {};
  const sent = statedIn(compared, config).filter(([name]) => narrowBy.includes(name));
  if (sent.length === 0) return undefined;
  const query = Object.fromEntries(sent.map(([name]) => [name, filterText(String(config[name]))]));
  return op.cloud.list(collection, { ...collection.listQuery, ...query });
}

/** `config` holds the arguments of the block. The lists fill the read cache, if `op` has one. */
export async function* listMatches(block: ListBlock, op: ListingOp, config: Values): AsyncIterable<Listed> {
  if (statedIn(block.searched, config).length > 0) yield* listSearched(block, op, config);
  else yield* listWanted(block, op, config, await narrowedRows(block, op, config));
}
