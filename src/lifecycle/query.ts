// Runs a `list` block:
// 1. Take the type's own list, and keep the wanted project's objects that pass the filters.
// 2. Give each its identity, up to the limit.
// 3. If their state is wanted, import a few at a time. The list has filled the read cache for that.
import pLimit from "p-limit";
import type { Account } from "../cloud/account.ts";
import type { Op } from "../schema/operations.ts";
import type { Values } from "../schema/values.ts";
import { type Diagnostic, hasErrors } from "./diagnostic.ts";
import { identify } from "./identify.ts";
import type { ListBlock } from "./list-block.ts";
import { listMatches } from "./list-matches.ts";
import { importObject, NO_SUCH_OBJECT } from "./read.ts";
import { Run } from "./run.ts";

const IMPORTS_AT_ONCE = 8;

export interface Query {
  readonly config: Values;
  readonly limit: number;
  readonly withState: boolean;
}

/** An object, or only diagnostics. Those come last, since the engine reads no further. */
export interface Result {
  readonly identity?: Values;
  readonly label?: string;
  readonly state?: Values | undefined;
  readonly diagnostics: readonly Diagnostic[];
}

type Match = Required<Pick<Result, "identity" | "label">>;

/** A list of a few types shows one import id twice. */
async function findMatches(block: ListBlock, op: Op, config: Values, most: number): Promise<Match[]> {
  const { connection, region } = op.cloud;
  const matches = new Map<unknown, Match>();
  for await (const found of listMatches(block, { ...op, onGap: op.warn }, config)) {
    const { id, values, row, projectId } = found;
    const identity = await identify(block.resource, connection, { project_id: projectId, ...values, id, region });
    const name = [values.name, row?.name, values.address].find((each) => each && typeof each === "string");
    matches.set(identity.id, { identity, label: String(name ?? identity.id) });
    if (matches.size >= most) break;
  }
  return [...matches.values()];
}

async function* withStates(
  { resource }: ListBlock,
  account: Account,
  query: Query,
  matches: Match[],
): AsyncIterable<Result> {
  const limit = pLimit(IMPORTS_AT_ONCE);
  const known = { region: query.config.region ?? null };
  const imports = matches.map(async (match) => ({
    ...match,
    ...(await limit(() => importObject(resource, account, String(match.identity.id), known))),
  }));
  try {
    for (const importing of imports) {
      const result = await importing;
      const wasDeletedMeanwhile = result.diagnostics.some(({ detail }) => detail === NO_SUCH_OBJECT);
      if (!wasDeletedMeanwhile) yield result;
      if (!wasDeletedMeanwhile && hasErrors(result.diagnostics)) return;
    }
  } finally {
    limit.clearQueue();
  }
}

/** `account` should be read-only, and end its requests when the engine cancels. */
export async function* runQuery(block: ListBlock, account: Account, query: Query): AsyncIterable<Result> {
  const { type } = block.resource;
  const { config, limit } = query;
  const run = Run.sharedRead(account, type, { state: config, privateState: {} }, "list");
  const found = await findMatches(block, run.op, config, limit + 1);
  const matches = found.slice(0, limit);
  const warnings = run.outcome(undefined).diagnostics;
  if (found.length > limit) {
    const detail = `Only the first ${limit} of ${type} are shown. Raise the block's limit, or add a filter.`;
    warnings.push({ severity: "warning", summary: "The list has more objects than its limit", detail });
  }
  const results = query.withState ? withStates(block, account, query, matches) : matches;
  // The engine stops reading at the limit, so the warnings go with the first object.
  for await (const result of results) {
    yield { ...result, diagnostics: [...warnings.splice(0), ...("diagnostics" in result ? result.diagnostics : [])] };
  }
  if (warnings.length > 0) yield { diagnostics: warnings };
}
