// One read of the library:
// 1. List as `terraform query` does, which sends the service the filters that the type's data source has.
// 2. Read the candidates as an import does. The list has filled the read cache for that.
// 3. Compare every filter with what was read.
import pLimit from "p-limit";
import type { Account } from "../cloud/account.ts";
import { CloudError } from "../cloud/errors.ts";
import { type ListBlock, listBlock } from "../lifecycle/list-block.ts";
import { listMatches, namedProject } from "../lifecycle/list-matches.ts";
import { importedState } from "../lifecycle/read.ts";
import { Run, type Stored } from "../lifecycle/run.ts";
import { hiddenArguments } from "../schema/imported.ts";
import type { Kind } from "../schema/kind.ts";
import type { Listed } from "../schema/listing.ts";
import type { Op } from "../schema/operations.ts";
import type { Spec } from "../schema/spec.ts";
import { isZero, NOT_READ, type Value, type Values } from "../schema/values.ts";
import { dataSources } from "../services/index.ts";
import { fits, typeOf } from "./filter.ts";
import type { Scope } from "./options.ts";

/** Reads that are under way together share their requests. A loop that ends early has read at most one batch too many. */
const BATCH = 100;
const READS_AT_ONCE = 16;

interface Condition {
  readonly name: string;
  readonly spec: Spec;
  readonly wanted: Value;
  /** The data source has a filter of this name and type. */
  readonly isSearched: boolean;
}

function begin({ resource }: Kind, account: Account, subject: string): Op {
  return Run.sharedRead(account, resource.definition.type, { state: {}, privateState: {} }, subject).op;
}

/** `undefined` if there is no such object. */
export async function readObject(
  kind: Kind,
  account: Account,
  id: string,
  known: Values = {},
): Promise<Stored | undefined> {
  const op = begin(kind, account, `import ${id}`);
  const state = await importedState(kind.resource.definition, op, id, known);
  return state && { state, privateState: op.privateState };
}

function conditionsOf({ resource, searched }: ListBlock, filter: Values): Condition[] {
  return Object.entries(resource.fields).flatMap(([name, { spec }]) => {
    const [wanted, own] = [filter[name], searched[name]];
    return wanted === undefined ? [] : { name, spec, wanted, isSearched: !!own && typeOf(own.spec) === typeOf(spec) };
  });
}

/** Each object once, unless the list alone shows that it does not match. */
async function findCandidates(block: ListBlock, op: Op, conditions: Condition[], scope: Scope): Promise<Listed[]> {
  const passed = conditions.filter(({ name, isSearched }) => isSearched || !(name in block.searched));
  const config: Values = {
    ...Object.fromEntries(passed.map(({ name, wanted }) => [name, wanted])),
    include_managed: true,
    // Each parent costs a request, so other projects' parents are searched only on demand.
    include_other_projects: scope === "visible" || (scope === "usable" && !block.resource.keys.parent),
  };
  const { projectId: own } = await op.cloud.connection.identity(op.cloud.deadline.signal);
  const isInScope = ({ projectId = own, shared }: Listed): boolean =>
    scope !== "usable" || !own || projectId === own || shared === true || namedProject(block, config) !== undefined;
  const mayMatch = ({ values }: Listed): boolean =>
    conditions.every(
      ({ name, spec, wanted, isSearched }) =>
        isSearched || !(name in values) || values[name] === NOT_READ || fits(spec, wanted, values[name]),
    );
  const candidates = new Map<string, Listed>();
  for await (const found of listMatches(block, op, config)) {
    if (isInScope(found) && mayMatch(found)) candidates.set(found.importId ?? found.id, found);
  }
  return [...candidates.values()];
}

/** An argument may leave out members, such as a port's default group. The attribute that has them all counts too. */
const holds = ({ name, spec, wanted }: Condition, state: Values): boolean =>
  [name, `all_${name}`].some((each) => each in state && fits(spec, wanted, state[each]));

/** A filter by a value that no object shows would match nothing, and that must not read as "there are none". */
function refuseHidden({ kind }: Kind, conditions: Condition[], objects: Stored[]): void {
  for (const { name, wanted, isSearched } of conditions) {
    if (isSearched || isZero(wanted) || objects.length === 0) continue;
    if (objects.every(({ privateState }) => hiddenArguments.get(privateState)?.includes(name))) {
      throw new CloudError(`The cloud shows the ${name} of no ${kind}, so a list cannot be filtered by it.`);
    }
  }
}

/** The states of the objects that match. One that is deleted meanwhile is left out. */
export async function* listStates(kind: Kind, account: Account, filter: Values, scope: Scope): AsyncGenerator<Values> {
  const { definition } = kind.resource;
  const block = listBlock(definition, dataSources.get(definition.type));
  const conditions = conditionsOf(block, filter);
  const candidates = await findCandidates(block, begin(kind, account, "list"), conditions, scope);
  const limit = pLimit(READS_AT_ONCE);
  const read = ({ id, importId = id, known }: Listed): Promise<Stored | undefined> =>
    limit(readObject, kind, account, importId, known);
  try {
    for (let from = 0; from < candidates.length; from += BATCH) {
      const batch = await Promise.all(candidates.slice(from, from + BATCH).map(read));
      const objects = batch.filter((object) => object !== undefined);
      if (from === 0) refuseHidden(kind, conditions, objects);
      for (const { state } of objects) {
        if (conditions.every((condition) => holds(condition, state))) yield state;
      }
    }
  } finally {
    limit.clearQueue();
  }
}
