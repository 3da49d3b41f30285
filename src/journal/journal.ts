// One provider process's use of the journal: it records its own creates, and checks plans against earlier runs.
import type { Account } from "../cloud/account.ts";
import { unlessFailed } from "../cloud/errors.ts";
import { groupBy } from "../group-by.ts";
import { type Diagnostic, failure } from "../lifecycle/diagnostic.ts";
import type { Outcome } from "../lifecycle/run.ts";
import { type Change, create } from "../lifecycle/write.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { isAbsent } from "../schema/identity.ts";
import { isCloudChosen } from "../schema/spec.ts";
import { isUnknown, mapValues, type Values } from "../schema/values.ts";
import { allKnown, leavesOf, mayEqual, variantOf } from "./arguments.ts";
import { type Earlier, JournalFile, readEarlier } from "./files.ts";
import { type Entry, isOpen, type Leaves, type Login, sameLogin } from "./format.ts";
import { loginOf } from "./login.ts";
import { ID_PLACEHOLDER, type PlannedCreate, RECOVER_VARIABLE, REPORT_SUMMARY } from "./planned-create.ts";
import { launchingEngine } from "./processes.ts";
import { type Accounts, confirm, importIdOf, makeReady, type Subject, search } from "./search.ts";

const STATE_MS = 60_000;

const otherRegion = ({ region }: Values, login: Login): string | undefined =>
  typeof region === "string" && region && region !== login.region ? region : undefined;

function stop(lost: readonly Subject[]): Diagnostic {
  const ids = lost.flatMap(({ entry }) => entry.importId ?? entry.alike ?? []);
  const named = ids.slice(0, 3).join(", ") + (ids.length > 3 ? ` and ${ids.length - 3} more` : "");
  const made = lost.some(({ entry }) => entry.importId) ? "made" : "may have made";
  const files = [...new Set(lost.map(({ file }) => file.path))].join(" and ");
  const detail =
    `An earlier run ${made} an object with these arguments (${named}), and did not save it in the state. This plan would make it again.\n` +
    "To import what that run left, run in this folder: stackwright recover\n" +
    `To go on regardless, and leave those objects where they are, delete ${files}`;
  return { severity: "error", summary: "A run that was killed left this object behind", detail };
}

export class Journal {
  readonly #root: string;
  readonly #env: NodeJS.ProcessEnv;
  readonly #engine = launchingEngine();
  #own: JournalFile | undefined;
  #earlier: Promise<Earlier> | undefined;
  /** By type and id. */
  #withId: Map<string, { file: JournalFile; entry: Entry; isLast: boolean }[]> | undefined;
  #state: Promise<((file: JournalFile) => void) | undefined> | undefined;
  #imports: Promise<(entry: Entry) => boolean> | undefined;
  readonly #confirmed = new Map<Entry, Promise<void>>();
  readonly #searched = new Map<Entry, Promise<void>>();

  constructor(root: string, env: NodeJS.ProcessEnv) {
    this.#root = root;
    this.#env = env;
  }

  /** Like the life cycle's `create`, with a record before each request and after each answer. */
  async create(definition: ResourceDefinition, account: Account, change: Change): Promise<Outcome> {
    const { type, fields, identity } = definition;
    let record: ((changes: Partial<Entry>) => void) | undefined;
    let region: string | undefined;
    const importId = (id: string): string => importIdOf(definition, id, change.planned, region);
    const begin = async (): Promise<(changes: Partial<Entry>) => void> => {
      const login = await loginOf(account);
      const args = leavesOf(fields, change.config);
      // From now on, an object with these arguments is no longer that of a request which showed none.
      for (const { file, entry } of await this.#matching(definition, login, args)) if (entry.absent) file.close(entry);
      this.#own ??= JournalFile.start(this.#root, this.#env, login, this.#engine.id);
      const file = this.#own;
      region = otherRegion(change.planned, login);
      const entry = file.add({ n: file.entries.size, type, arguments: args, region, at: Date.now() });
      return (changes) => file.update(entry, changes);
    };
    const outcome = await create(definition, account, change, async (op) => {
      record ??= await begin();
      const { creates } = op.cloud;
      creates.observer = {
        sending: (_, { older, ...evidence }) =>
          record?.({
            at: Date.now(),
            evidence: { ...evidence, older: older && [...older] },
            expected: evidence.id && importId(evidence.id),
          }),
        made: (objectId) => record?.({ answered: Date.now(), objectId, importId: importId(objectId) }),
      };
      const id = await definition.create(op);
      // What `finish` creates is part of this object.
      creates.observer = undefined;
      record(isAbsent(identity) || identity.of ? { id } : { id, importId: importId(id) });
      return id;
    });
    const { state, diagnostics } = outcome;
    // The error of a create that gave no id has told the user all that is known.
    if (!state) record?.({ closed: true });
    else {
      const chosen = mapValues(state, (value, name) => (isUnknown(change.planned[name]) ? value : null));
      const failed = diagnostics.some(({ severity }) => severity === "error") || undefined;
      record?.({ finished: Date.now(), failed, shows: leavesOf(fields, chosen) });
    }
    return outcome;
  }

  /** The engine saves its state only after this, so the file stays until a later run shows that it did. */
  end(): void {
    this.#own?.end();
  }

  /** Takes note of an object that the engine has read from its state. */
  async noteStored(type: string, state: Values, accounts: Accounts | undefined): Promise<void> {
    const { files } = await this.#read();
    this.#withId ??= indexById(files);
    const found = this.#withId.get(`${type} ${state.id}`);
    const login = found && accounts && (await unlessFailed(loginOf(accounts.reading)));
    for (const { file, entry, isLast } of found ?? []) {
      if (!login || !sameLogin(file.header.login, login)) continue;
      file.close(...(isLast ? file.entries.values() : [entry]));
    }
  }

  /** Stops a planned create whose object an earlier run has made. For `recover`, it describes the create instead. */
  async check(definition: ResourceDefinition, change: Change, accounts: Accounts | undefined): Promise<Diagnostic[]> {
    const { type, fields } = definition;
    const key = this.#env[RECOVER_VARIABLE];
    const { files, problems } = await this.#read();
    const warnings = problems
      .splice(0)
      .map((detail): Diagnostic => ({ severity: "warning", summary: "Check the journal", detail }));
    const isConcerned = (entry: Entry): boolean => entry.type === type && isOpen(entry);
    if (!accounts || !(key || files.some(({ entries }) => [...entries.values()].some(isConcerned)))) return warnings;
    try {
      const login = await loginOf(accounts.reading);
      const args = leavesOf(fields, change.config);
      const matching = await this.#matching(definition, login, args);
      if (!key) return [...warnings, ...(await this.#stopIfLost(matching, accounts, change, args))];

      const ofType = await this.#matching(definition, login);
      await Promise.all(ofType.map((subject) => this.#confirm(subject, accounts)));
      if (allKnown(args)) await Promise.all(matching.map((subject) => this.#search(subject, accounts, change)));
      const region = otherRegion(change.planned, login);
      const generated = Object.entries(fields)
        .filter(([name, { spec }]) => spec.sensitive && isCloudChosen(spec) && !change.config[name])
        .map(([name]) => name);
      const importId = importIdOf(definition, ID_PLACEHOLDER, change.planned);
      const variant = variantOf(fields, change.config, key);
      const report: PlannedCreate = { type, login, arguments: args, variant, region, importId, generated };
      return [{ severity: "warning", summary: REPORT_SUMMARY, detail: JSON.stringify(report) }];
    } catch (error) {
      const { summary, detail } = failure(`Cannot tell whether an earlier run made this ${type}`, error);
      const wayOut = `To go on regardless, delete ${files.map(({ path }) => path).join(" and ")}`;
      return [{ severity: "error", summary, detail: files.length > 0 ? `${detail}\n${wayOut}` : detail }];
    }
  }

  #read(): Promise<Earlier> {
    this.#earlier ??= readEarlier(this.#root, this.#env);
    return this.#earlier;
  }

  async #matching(definition: ResourceDefinition, login: Login, args?: Leaves): Promise<Subject[]> {
    const fits = (entry: Entry): boolean =>
      entry.type === definition.type && isOpen(entry) && (!args || mayEqual(args, entry.arguments));
    return (await this.#read()).files
      .filter(({ header }) => sameLogin(header.login, login))
      .flatMap((file) => [...file.entries.values()].filter(fits).map((entry) => ({ definition, file, entry })));
  }

  async #stopIfLost(matching: Subject[], accounts: Accounts, change: Change, args: Leaves): Promise<Diagnostic[]> {
    if (matching.length === 0) return [];
    this.#imports ??= import("./held.ts").then(({ importedIds, isImported }) => {
      const ids = importedIds(this.#root);
      return (entry) => isImported(entry, ids);
    });
    const isImported = await this.#imports;
    const isLeft = ({ entry }: Subject): boolean => isOpen(entry) && !isImported(entry);
    if (!matching.some(isLeft)) return [];
    this.#state ??= this.#readState();
    const closeHeld = await this.#state;
    const closeAllHeld = (): void => {
      for (const file of new Set(matching.map((each) => each.file))) closeHeld?.(file);
    };
    closeAllHeld();
    // A run that ended in order has almost always saved its state, so only that state can show otherwise.
    const doubtful = matching.filter((subject) => isLeft(subject) && (closeHeld || !subject.file.ended));
    await Promise.all(doubtful.map((subject) => this.#confirm(subject, accounts)));
    // With unknown arguments there is no search. The apply plans the create again once they are known.
    if (allKnown(args)) await Promise.all(doubtful.map((subject) => this.#search(subject, accounts, change)));
    closeAllHeld();
    const lost = doubtful.filter((each) => isLeft(each) && (each.entry.importId || each.entry.alike?.length));
    return lost.length > 0 ? [stop(lost)] : [];
  }

  /** A provider hears of only some objects of the state, and in any order. So it asks the engine for all of them. */
  async #readState(): Promise<((file: JournalFile) => void) | undefined> {
    const { program, args } = this.#engine;
    // These use another state than the one that `state pull` gives.
    if (!program || args.some((arg) => /^(test|--?state(=.*)?)$/.test(arg))) return undefined;
    const { closeHeld, managedInstances } = await import("./held.ts");
    const context = { root: this.#root, engine: program, env: { ...this.#env, TF_LOG: "", TF_CLI_ARGS: "" } };
    const state = await managedInstances(context, AbortSignal.timeout(STATE_MS)).catch(() => undefined);
    return state && ((file): void => closeHeld(file, state));
  }

  #confirm(subject: Subject, { reading }: Accounts): Promise<void> {
    return once(this.#confirmed, subject.entry, () => confirm(reading, subject));
  }

  #search(subject: Subject, accounts: Accounts, change: Change): Promise<void> {
    const { entry } = subject;
    return once(this.#searched, entry, async () => {
      if (isOpen(entry) && entry.importId === undefined) await search(accounts.reading, subject, change);
      const isHalfMade = isOpen(entry) && entry.importId !== undefined && !entry.finished && !entry.ready;
      if (isHalfMade && this.#env[RECOVER_VARIABLE]) await makeReady(accounts, subject, change);
    });
  }
}

function once(started: Map<Entry, Promise<void>>, entry: Entry, work: () => Promise<void>): Promise<void> {
  const result = started.get(entry) ?? work();
  started.set(entry, result);
  return result;
}

/** A state that holds the last object of a run that ended in order was saved after all the others. */
function indexById(files: readonly JournalFile[]): Map<string, { file: JournalFile; entry: Entry; isLast: boolean }[]> {
  const all = files.flatMap((file) => {
    const open = [...file.entries.values()].filter(isOpen);
    const end = open.reduce((latest, { finished = Infinity }) => Math.max(latest, finished), 0);
    const last = open.filter(({ finished }) => finished === end);
    return open.map((entry) => ({ file, entry, isLast: file.ended && last.length === 1 && last[0] === entry }));
  });
  return groupBy(all, ({ entry }) => `${entry.type} ${entry.id}`);
}
