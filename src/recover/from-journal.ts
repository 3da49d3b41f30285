// Recovers from the journal. A dependant's arguments are known only once its parents are imported, so each plan
// imports what the last one matched, until nothing changes.
import type { EngineContext } from "../engine-cli/context.ts";
import type { StateInstance } from "../engine-cli/state.ts";
import { allKnown, mayEqual } from "../journal/arguments.ts";
import { type JournalFile, readEarlier } from "../journal/files.ts";
import { isOpen, sameLogin } from "../journal/format.ts";
import { closeHeld, importedIds, isImported } from "../journal/held.ts";
import type { PlannedCreate } from "../journal/planned-create.ts";
import { isAbsent } from "../schema/identity.ts";
import { resources } from "../services/index.ts";
import { byAddress, type Doubt, type Findings, type Import, notesOn, occupied } from "./imports.ts";
import { type Lost, originsOf, type Placement, Placer, parentsOf, type Target, withReferences } from "./placement.ts";
import type { Plan, Planner } from "./plan.ts";

const MOST_PLANS = 50;

/** Why the type cannot be imported, if it cannot. */
function noImport({ type }: Lost): string | undefined {
  const identity = resources.get(type)?.identity ?? { none: "This version does not know it." };
  return isAbsent(identity) ? identity.none : undefined;
}

const hasObject = (entry: Lost): boolean => isOpen(entry) && !entry.absent;

const canImport = (entry: Lost): boolean =>
  isOpen(entry) && entry.importId !== undefined && Boolean(entry.finished || entry.ready) && !noImport(entry);

const importsOf = (placement: Placement): Import[] =>
  [...placement].map(([entry, address]) => ({ address, id: String(entry.importId) }));

class Recovery {
  readonly #context: EngineContext;
  readonly #state: readonly StateInstance[];
  readonly #occupants: Map<string, StateInstance>;
  readonly #imported: Set<string>;
  /** By file and number. The provider adds to the files in each plan, and the objects here stay the same. */
  readonly #known = new Map<string, Lost>();
  readonly #targets = new Map<string, Target>();
  readonly #planned = new Map<string, PlannedCreate>();
  #entries: Lost[] = [];
  #origins = originsOf([]);

  constructor(context: EngineContext, state: readonly StateInstance[]) {
    this.#context = context;
    this.#state = state;
    this.#occupants = new Map(state.map((instance) => [instance.address, instance]));
    this.#imported = importedIds(context.root);
  }

  async run(planner: Planner): Promise<Findings> {
    await this.#load();
    if (!this.#entries.some(isOpen)) return { imports: [], doubts: [], notes: [] };
    this.#origins = originsOf(this.#entries);
    const tried = new Set<string>();
    let trial: Placement = new Map();
    for (let round = 0; round < MOST_PLANS; round++) {
      const plan = await planner.plan(importsOf(trial));
      if (plan.errors.length > 0) throw planner.failure(plan);
      await this.#load();
      this.#learn(plan, trial);
      for (const address of trial.values()) tried.add(address);
      const current = trial;
      const moveCost = (entry: Lost, address: string): number => Number(current.get(entry) !== address);
      const isNew = (next: Placement): boolean =>
        next.size !== current.size || [...next].some(([entry, address]) => moveCost(entry, address));
      const placement = this.#place(moveCost);
      trial = this.#importable(placement);
      if (isNew(trial)) continue;
      // Try an unplaced entry's parents at the addresses not yet tried, since it may refer to one of those.
      const sought = new Set(
        this.#entries.filter((entry) => !placement.has(entry)).flatMap((entry) => this.#ancestors(entry)),
      );
      const moved = this.#place((entry, address) =>
        sought.has(entry) && !tried.has(address) ? -1 : moveCost(entry, address),
      );
      trial = this.#importable(moved);
      if ([...trial.values()].every((address) => tried.has(address))) return this.#judge(placement, plan);
    }
    throw new Error(`The objects were not placed after ${MOST_PLANS} plans, and nothing was written.`);
  }

  async #load(): Promise<void> {
    const { files, isLive, problems } = await readEarlier(this.#context.root, this.#context.env);
    if (isLive) throw new Error("A run in this folder is still going. Wait for it to end.");
    if (problems.length > 0) throw new Error(problems.join("\n"));
    const entriesOf = (file: JournalFile): Lost[] => {
      closeHeld(file, this.#state);
      return [...file.entries.values()].map((entry) => {
        const key = `${file.path} ${entry.n}`;
        const lost = Object.assign(this.#known.get(key) ?? {}, entry, { login: file.header.login });
        this.#known.set(key, lost);
        return lost;
      });
    };
    const isLeft = (entry: Lost): boolean => !entry.closed && !entry.absent && !isImported(entry, this.#imported);
    this.#entries = files.flatMap(entriesOf).filter(isLeft);
  }

  #learn({ creates }: Plan, trial: Placement): void {
    const onTrial = new Set(trial.values());
    for (const [address, planned] of [...creates].sort(([one], [other]) => byAddress(one, other))) {
      if (onTrial.has(address)) continue;
      this.#planned.set(address, planned);
      if (!allKnown(planned.arguments)) continue;
      this.#targets.set(address, {
        ...planned,
        address,
        arguments: withReferences(planned.arguments, this.#origins, trial),
      });
    }
  }

  #place(rank: (entry: Lost, address: string) => number): Placement {
    return new Placer(this.#targets, this.#origins).place(this.#entries, rank);
  }

  #ancestors(entry: Lost, found = new Set<Lost>()): Lost[] {
    for (const parent of parentsOf(entry, this.#origins))
      if (!found.has(parent)) this.#ancestors(parent, found.add(parent));
    return [...found];
  }

  #importable(placement: Placement): Placement {
    return new Map([...placement].filter(([entry, address]) => canImport(entry) && !this.#occupants.has(address)));
  }

  /** Why an entry is not imported at the address that it fits, if there is a reason of its own. */
  #doubt(entry: Lost, address: string, placement: Placement, options: string[]): Doubt | undefined {
    const { importId, alike = [] } = entry;
    const about = (reason: string, choices: Import[] = []): Doubt => ({ subject: address, reason, options: choices });
    if (importId === undefined) {
      const reason =
        "Its request was never answered, and nothing proves that it made this look-alike. Check that no other state holds it.";
      return alike.length > 0
        ? about(
            reason,
            alike.map((id) => ({ address, id })),
          )
        : this.#unplaced(entry);
    }
    const occupant = this.#occupants.get(address);
    if (occupant) return occupied(occupant, importId);
    if (noImport(entry))
      return about(`The run made ${importId}, which cannot be imported. ${noImport(entry)} Delete it.`);
    if (!canImport(entry)) return this.#unplaced(entry);
    if (options.length < 2) return undefined;
    const choices = options.map((each) => ({ address: each, id: importId }));
    const subject = `${entry.type} ${importId}`;
    if (new Set(options.map((each) => this.#targets.get(each)?.variant)).size > 1) {
      return {
        subject,
        reason: "It fits addresses that differ only in values which the journal does not keep.",
        options: choices,
      };
    }
    const mayUseIt = (other: Lost): boolean =>
      !placement.has(other) && Boolean(other.evidence || other.finished) && other.at >= (entry.finished ?? Infinity);
    if (!this.#entries.some(mayUseIt)) return undefined;
    return {
      subject,
      reason: "It fits several addresses, and an object that fits none may depend on which.",
      options: choices,
    };
  }

  #unplaced(entry: Lost): Doubt {
    const { type, importId, evidence, login } = entry;
    const here = [...this.#planned].filter(([, planned]) => sameLogin(planned.login, login));
    const maybe = here.filter(
      ([, each]) => each.type === type && !allKnown(each.arguments) && mayEqual(each.arguments, entry.arguments),
    );
    const why =
      maybe.length > 0
        ? "The arguments of the resources that may be its own are not known before the apply."
        : here.length > 0
          ? "No resource that the plan creates has its arguments. Use the configuration and variables of that run."
          : `The plan creates nothing with its login, which was for ${login.scope} at ${login.host}.`;
    if (importId !== undefined) {
      return {
        subject: `${type} ${importId}`,
        reason: why,
        options: maybe.map(([address]) => ({ address, id: importId })),
      };
    }
    const sign = evidence?.token ? ` If it made an object, that carries the text ${evidence.token}.` : "";
    return { subject: type, reason: `Its request was never answered. ${why}${sign}` };
  }

  #judge(placement: Placement, { replaced }: Plan): Findings {
    const placer = new Placer(this.#targets, this.#origins);
    const objects = this.#entries.filter(hasObject);
    const doubts = new Map<Lost, Doubt>();
    for (const entry of objects) {
      const address = placement.get(entry);
      const doubt = address ? this.#doubt(entry, address, placement, placer.options(entry)) : this.#unplaced(entry);
      if (doubt) doubts.set(entry, doubt);
    }
    const findings: Findings = { imports: [], doubts: [...doubts.values()], notes: [] };
    for (const entry of objects.filter((each) => !doubts.has(each))) {
      const one = { address: String(placement.get(entry)), id: String(entry.importId) };
      if (this.#ancestors(entry).some((parent) => doubts.has(parent))) {
        findings.doubts.push({ subject: `${entry.type} ${one.id}`, reason: "It depends on one of the objects above." });
        continue;
      }
      findings.imports.push(one);
      findings.notes.push(...notesOn(one.address, this.#planned.get(one.address), replaced.has(one.address)));
      if (entry.finished && !entry.failed) continue;
      const advice =
        "The plan shows what is missing. If it says that an argument is only recorded, check that, or apply with -replace.";
      findings.notes.push(`${one.address}: its create ${entry.failed ? "failed" : "was cut short"}. ${advice}`);
    }
    return findings;
  }
}

export const fromJournal = (
  context: EngineContext,
  state: readonly StateInstance[],
  planner: Planner,
): Promise<Findings> => new Recovery(context, state).run(planner);
