// The steps of `preflight`, which only reads:
// 1. Read the plan, and log in as each of its provider blocks would.
// 2. Judge its changes against the quotas, and look up what they name.
// 3. List the data that they erase.
import pLimit from "p-limit";
import { unlessFailed } from "../cloud/errors.ts";
import type { EngineContext } from "../engine-cli/context.ts";
import { cloudOf, preflight as judge, type LabelledChange } from "../lifecycle/preflight.ts";
import { presentAll } from "../lifecycle/present.ts";
import type { Standing } from "../lifecycle/quota-tally.ts";
import type { Erasure } from "../schema/definition.ts";
import { resources } from "../services/index.ts";
import { blockAddress, blocksIn, isSensitive, toChange } from "./changes.ts";
import { type LoginOptions, Logins } from "./logins.ts";
import { type Plan, type ResourceChange, readPlan } from "./plan-file.ts";

const READS_AT_ONCE = 16;
const HIDDEN = "Its value is sensitive. It names nothing that the cloud has, or something that does not fit.";

export interface Preflight {
  /** Whether the apply can succeed, as far as that could be judged. */
  readonly ok: boolean;
  readonly quotas: Omit<Standing, "doubts">[];
  readonly problems: { address: string; argument: string; message: string }[];
  readonly erased: (Erasure & { address: string })[];
  readonly unjudged: { address: string | undefined; reason: string }[];
}

async function erasedBy(change: LabelledChange): Promise<Erasure[] | undefined> {
  const { definition, before, after, isReplacement } = change;
  if (!before || !definition.erases) return [];
  const updated = after && !isReplacement ? presentAll(definition, after) : undefined;
  return unlessFailed(definition.erases(cloudOf(change), presentAll(definition, before), updated));
}

async function judgePlan(plan: Plan, logins: Logins): Promise<Preflight> {
  const blocks = new Map(blocksIn(plan.configuration.root_module));
  const ours = plan.resource_changes.filter(({ mode, type }) => mode === "managed" && type.startsWith("openstack_"));
  const limit = pLimit(READS_AT_ONCE);
  const entries = new Map<string, ResourceChange>();
  const unjudged: Preflight["unjudged"] = [];
  const read = async (entry: ResourceChange): Promise<LabelledChange[]> => {
    if (!entry.change.actions.some((action) => ["create", "update", "delete"].includes(action))) return [];
    const label = entry.deposed ? `${entry.address} (deposed ${entry.deposed})` : entry.address;
    const [definition, block] = [resources.get(entry.type), blocks.get(blockAddress(entry))];
    const change = definition && toChange(definition, entry, block);
    const account = change && (await (block ? logins.of(block.provider_config_key) : logins.thatSees(change)));
    entries.set(label, entry);
    if (change && account) return [{ ...change, label, account }];
    unjudged.push({
      address: label,
      reason: change ? "no provider block's login sees it" : "Stackwright has no such type",
    });
    return [];
  };
  const changes = (await Promise.all(ours.map((entry) => limit(read, entry)))).flat();
  const managedIds = new Set(ours.flatMap(({ change }) => (change.before ? String(change.before.id) : [])));
  const [{ quotas, obstacles, unjudged: open }, erasures] = await Promise.all([
    judge(changes, { ids: managedIds, types: new Set(plan.resource_changes.map(({ type }) => type)) }),
    Promise.all(changes.map((change) => limit(erasedBy, change))),
  ]);
  const erased = new Map<string, Preflight["erased"][number]>();
  for (const [index, { label: address }] of changes.entries()) {
    if (!erasures[index]) unjudged.push({ address, reason: "its disks could not be looked up" });
    for (const erasure of erasures[index] ?? []) erased.set(erasure.id, { address, ...erasure });
  }
  return {
    ok: obstacles.length === 0 && quotas.every(({ shortfall }) => !shortfall),
    quotas: quotas.map(({ doubts: _, ...standing }) => standing),
    problems: obstacles.map(({ label, argument, message }) => {
      const entry = entries.get(label);
      return { address: label, argument, message: entry && !isSensitive(entry, argument) ? message : HIDDEN };
    }),
    erased: [...erased.values()],
    unjudged: [
      ...logins.doubts.map((reason) => ({ address: undefined, reason })),
      ...unjudged,
      ...open.map(({ label, reason }) => ({ address: label, reason })),
    ],
  };
}

/** Judges whether the plan in the file can be applied. */
export async function preflight(
  path: string,
  context: () => EngineContext,
  options: LoginOptions = {},
): Promise<Preflight> {
  const plan = await readPlan(path, context);
  const logins = new Logins(plan, options);
  try {
    return await judgePlan(plan, logins);
  } finally {
    await logins.close();
  }
}
