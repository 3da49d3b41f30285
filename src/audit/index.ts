// The steps of `audit`, which only reads:
// 1. Read the states, and list the project as `adopt` does.
// 2. Refresh each resource, which mostly takes its object from those lists. It is missing, drifted or as it was.
// 3. Whatever `adopt` would take, and no state or stack holds, is unmanaged.
import pLimit from "p-limit";
import { discover, type Found, READS_AT_ONCE } from "../adopt/discover.ts";
import { type Adoption, listProject, type Project, writeAdoption } from "../adopt/index.ts";
import { select } from "../adopt/selection.ts";
import { Connection, type ConnectionOptions } from "../cloud/connection.ts";
import { CloudError } from "../cloud/errors.ts";
import { stackOwners } from "../converge/owners.ts";
import { groupBy } from "../group-by.ts";
import { isTime, utcTime } from "../kit/timestamps.ts";
import { refresh } from "../lifecycle/read.ts";
import { isAbsent } from "../schema/identity.ts";
import { Holdings } from "../services/audit.ts";
import { driftedArguments } from "./drift.ts";
import type { Drifted, Findings, Holder, ManagedTwice, Missing, OfStack, Unmanaged } from "./findings.ts";
import { type Held, readStates } from "./states.ts";

const NOT_WRITTEN = "No HCL was written, since a resource that could not be checked may hold one of those objects.";

const DAY_MS = 86_400_000;

export interface AuditOptions extends ConnectionOptions {
  readonly admin?: boolean | undefined;
  /** The engine that reads the state of a folder. */
  readonly engine?: string | undefined;
  /** Where to write HCL for the unmanaged objects. */
  readonly out?: string | undefined;
}

export interface Audit {
  readonly project: string;
  readonly resourceCount: number;
  readonly findings: Findings;
  readonly ofStacks: OfStack[];
  /** What could not be read, as sentences. With any, the findings are incomplete. */
  readonly gaps: string[];
  readonly adoption: Adoption | undefined;
}

const holderOf = ({ source, address }: Held): Holder => ({ source, address });
const about = ({ definition, state }: Held): Pick<Missing, "type" | "id"> => ({
  type: definition.type,
  id: String(state.id),
});

function describe({ rule, listed, row, label }: Found): Unmanaged {
  const created = utcTime(String(row.created_at ?? row.created ?? row.creation_time ?? "-"));
  const createdAt = isTime(created) ? created : undefined;
  return {
    type: rule.definition.type,
    id: listed.id,
    name: label,
    createdAt,
    ageDays: createdAt ? Math.max(Math.floor((Date.now() - Date.parse(createdAt)) / DAY_MS), 0) : undefined,
    sizeBytes: Number(rule.bytes?.(row)) || undefined,
  };
}

interface Comparison extends Pick<Findings, "missing" | "drifted"> {
  readonly present: Held[];
  readonly gaps: string[];
}

/** A state of another project finds none of its objects, which must not read as "all were deleted". */
function checkProject(
  source: string,
  held: readonly Held[],
  gone: ReadonlySet<Held>,
  { name, inventory }: Project,
): void {
  const owners = held.flatMap(({ state }) => state.tenant_id || state.project_id || []);
  if (!held.every((each) => gone.has(each)) || owners.length === 0 || owners.includes(inventory.projectId)) return;
  throw new CloudError(
    `The state in ${source} is of another project or cloud than ${name}: none of its objects is here.`,
  );
}

async function compare(held: readonly Held[], holdings: Holdings, project: Project): Promise<Comparison> {
  const [missing, drifted, gone, unread]: [Missing[], Drifted[], Set<Held>, Map<Held, string>] = [
    [],
    [],
    new Set(),
    new Map(),
  ];
  const limit = pLimit(READS_AT_ONCE);
  const changesOf = async (each: Held): Promise<string[]> => {
    const { state, diagnostics } = await refresh(each.definition, project.inventory.account, each);
    const error = diagnostics.find(({ severity }) => severity === "error");
    if (error) unread.set(each, error.detail.split("\n")[0] ?? "");
    else if (!state) gone.add(each);
    if (error || !state) return [];
    const actual = holdings.withoutExpected(each, state);
    return [...driftedArguments(each.definition.fields, each.state, actual), ...holdings.addedByHand(each)];
  };
  const changes = await Promise.all(held.map((each) => limit(changesOf, each)));
  for (const [index, each] of held.entries()) {
    if (gone.has(each)) missing.push({ ...about(each), ...holderOf(each) });
    if (changes[index]?.length) drifted.push({ ...about(each), ...holderOf(each), changes: changes[index] });
  }
  const bySource = groupBy(held, ({ source }) => source);
  for (const [source, ofSource] of bySource) checkProject(source, ofSource, gone, project);
  const gaps = [...groupBy([...unread], ([{ source }, reason]) => `${source} ${reason}`).values()].flatMap(
    ([first, ...rest]) => {
      const others = rest.length > 0 ? ` and ${rest.length} more` : "";
      return first ? `Cannot check ${first[0].address}${others} in ${first[0].source}. ${first[1]}` : [];
    },
  );
  return { missing, drifted, gaps, present: held.filter((each) => !gone.has(each) && !unread.has(each)) };
}

async function auditProject(
  connection: Connection,
  held: readonly Held[],
  { admin, out }: AuditOptions,
): Promise<Audit> {
  const everything = select({ admin });
  const project = await listProject(connection, everything);
  const { inventory, relations } = project;
  const holdings = new Holdings(held, relations, inventory, connection.region);
  const { present, gaps, ...differences } = await compare(held, holdings, project);
  const stackOf = stackOwners(inventory.account, inventory.userId, inventory.projectId);

  const listedByKey = new Map(
    everything.listed.flatMap((rule) =>
      inventory.listed(rule).map((each) => [holdings.keyOfListed(rule.definition, each), each]),
    ),
  );
  const managedTwice: ManagedTwice[] = [];
  const keyOf = ({ definition, state }: Held): string => holdings.keyOf({ definition, state });
  for (const [key, holders] of groupBy(
    present.filter(({ definition }) => !isAbsent(definition.identity)),
    keyOf,
  )) {
    const [first, listed] = [holders[0], listedByKey.get(key)];
    const stack = first && listed && (await stackOf(first.definition, listed));
    if (first && (holders.length > 1 || stack))
      managedTwice.push({ ...about(first), holders: holders.map(holderOf), stack });
  }

  const discovery = await discover(inventory, relations, {
    ...everything,
    isKnown: (rule, each) => holdings.covers(rule.definition, each),
  });
  const stacks = new Map<Found, string | undefined>();
  for (const found of [...discovery.adopted, ...discovery.unimportable, ...discovery.failed]) {
    stacks.set(found, await stackOf(found.rule.definition, found.listed));
  }
  const isFree = (found: Found): boolean => stacks.get(found) === undefined;
  const free = {
    adopted: discovery.adopted.filter(isFree),
    unimportable: discovery.unimportable.filter(isFree),
    failed: discovery.failed.filter(isFree),
    skipped: [],
  };
  return {
    project: project.name,
    resourceCount: held.length,
    findings: { unmanaged: [...stacks.keys()].filter(isFree).map(describe), managedTwice, ...differences },
    ofStacks: [...stacks].flatMap(([found, stack]) => (stack ? { ...describe(found), stack } : [])),
    gaps: [...[...inventory.gaps].sort(), ...gaps, ...(out !== undefined && gaps.length > 0 ? [NOT_WRITTEN] : [])],
    adoption: out === undefined || gaps.length > 0 ? undefined : await writeAdoption(out, project, free),
  };
}

/** Compares the login's project with the states of the sources, which are state files and root modules. */
export async function audit(sources: readonly string[], options: AuditOptions = {}): Promise<Audit> {
  const held = await readStates(sources, options.engine, options.env ?? process.env);
  const connection = await Connection.open({}, options);
  try {
    return await auditProject(connection, held, options);
  } finally {
    await connection.close();
  }
}
