// Keeps the records by which a later run finds what the stack has made. They are added before the objects, and removed
// after them, so that a run which is killed leaves a record too many and never one too few.
import { unlessFailed } from "../cloud/errors.ts";
import type { Values } from "../schema/values.ts";
import type { DeclaredObject } from "./declaration.ts";
import type { PlanContext } from "./plan-object.ts";
import { rollRecordsOf } from "./plan-roll.ts";
import { prunedPrefix, prunedRecord, ROLL_PREFIX, usesRecord } from "./record-names.ts";
import { type Records, unlessForbidden } from "./records.ts";
import { textsIn } from "./references.ts";
import { isOk, NO_CHANGE, type ObjectResult } from "./result.ts";
import { entriesOf, type Findings, isFilteredByMark } from "./undeclared.ts";

export class RecordUpkeep {
  readonly #context: PlanContext;
  readonly #records: Records;
  readonly #findings: readonly Findings[];

  /** `undefined` if the run has no use for records, or cannot read them. */
  static async open(context: PlanContext, findings: readonly Findings[]): Promise<RecordUpkeep | undefined> {
    const { ownership } = context;
    const records = ownership.hasRecords ? await unlessFailed(ownership.records()) : undefined;
    return records && new RecordUpkeep(context, records, findings);
  }

  private constructor(context: PlanContext, records: Records, findings: readonly Findings[]) {
    this.#context = context;
    this.#records = records;
    this.#findings = findings;
  }

  /** Whether there are records to remove, even if no object is deleted. */
  get hasObsolete(): boolean {
    const { stack } = this.#context.ownership;
    const held = this.#records.of(stack);
    const obsolete = [...this.#findings.flatMap(({ stale }) => stale), ...this.#obsolete()];
    return obsolete.some((record) => held.includes(record)) || this.#records.hasEmptyEntry(stack);
  }

  /** Gives false if the login may keep no records. */
  async beforeWrites(): Promise<boolean> {
    const { ownership, destroying } = this.#context;
    const { stack } = ownership;
    // If this fails, a later run removes the stale records.
    await unlessFailed(
      this.#records.remove(
        stack,
        this.#findings.flatMap(({ stale }) => stale),
      ),
    );
    if (!ownership.prunes) return true;
    const write = async (): Promise<void> => {
      if (!destroying) await this.#records.add(stack, this.#needed());
      await this.#records.remove(
        stack,
        this.#findings.flatMap((each) => this.#doubtful(each)),
      );
    };
    return unlessForbidden(write());
  }

  /** If this fails, later runs only ask for more than they need. */
  async afterWrites(): Promise<void> {
    const { ownership, options, destroying, results } = this.#context;
    const pruned = this.#findings
      .filter((each) => each.kind.mark && !isFilteredByMark(each.kind) && this.#isInUse(each) && this.#isPruned(each))
      .map(({ kind, declared }) => prunedRecord(kind, declared));
    const write = async (): Promise<void> => {
      if (ownership.prunes && !destroying) await this.#records.add(ownership.stack, pruned);
      await this.#records.remove(ownership.stack, this.#obsolete());
      const { adoptFrom = ownership.stack } = options;
      if (adoptFrom !== ownership.stack && [...results.values()].every(isOk))
        await this.#records.remove(adoptFrom, this.#takenOver(adoptFrom));
    };
    await unlessFailed(write());
  }

  /** The former stack's records of the kinds and the children that this one has adopted. */
  #takenOver(former: string): string[] {
    const { ownership } = this.#context;
    return this.#findings
      .filter((each) => this.#isInUse(each))
      .flatMap(({ kind, declared }) => [
        usesRecord(kind),
        ...this.#records.of(former).filter((record) => record.startsWith(prunedPrefix(kind))),
        ...declared.flatMap((each) => {
          const { existing, mark } = this.#resultOf(each);
          const found = existing && mark === "own" && kind.parents;
          return found ? ownership.recordsOf(kind, existing.id, existing.values) : [];
        }),
      ]);
  }

  #resultOf(declared: DeclaredObject): ObjectResult {
    return this.#context.results.get(declared) ?? NO_CHANGE;
  }

  #isInUse({ declared }: Findings): boolean {
    return declared
      .map((each) => this.#resultOf(each))
      .some(({ mark, status }) => mark === "own" || status === "planned");
  }

  /** Whether all is gone that was found and is not declared. */
  #isPruned({ kind, isComplete, declared }: Findings): boolean {
    const isGone = ({ action, status }: ObjectResult): boolean => action === "delete" && status === "done";
    return (
      isComplete && entriesOf(this.#context, kind).every(([each, result]) => declared.includes(each) || isGone(result))
    );
  }

  /** The records of the kinds in use, and of the children that exist. */
  #needed(): string[] {
    const { ownership } = this.#context;
    return this.#findings.flatMap((each) => {
      const { kind, declared } = each;
      if (!kind.parents) return kind.mark && this.#isInUse(each) ? usesRecord(kind) : [];
      return declared.flatMap((child) => {
        const { existing, mark } = this.#resultOf(child);
        if (!child.mayWrite || !existing || mark !== "own") return [];
        const texts = ownership.recordsOf(kind, existing.id, existing.values);
        return texts.find((text) => this.#records.stacksWith(text).includes(ownership.stack)) ?? texts.slice(0, 1);
      });
    });
  }

  #held(prefix: string): string[] {
    return this.#records.of(this.#context.ownership.stack).filter((record) => record.startsWith(prefix));
  }

  /** The records that say that a kind is pruned, where that is not so or this run may change it. */
  #doubtful(findings: Findings): string[] {
    const { kind, declared } = findings;
    const isSettled = this.#isPruned(findings) && declared.every((each) => this.#resultOf(each).existing);
    return this.#held(prunedPrefix(kind)).filter((record) => !isSettled || record !== prunedRecord(kind, declared));
  }

  /** The records that stand for nothing any more. */
  #obsolete(): string[] {
    const { ownership, results, destroying } = this.#context;
    const unused = this.#findings.filter((each) => {
      const remains = (result: ObjectResult): boolean =>
        !isOk(result) || result.status === "planned" || (result.mark === "own" && result.stored !== undefined);
      return this.#isPruned(each) && !each.declared.some((one) => one.mayWrite && remains(this.#resultOf(one)));
    });
    const servers = [...results].filter(([{ kind }]) => kind.replaceable);
    const declaredRolls = servers.flatMap(([each, { config }]) =>
      rollRecordsOf(each, { ...config, ...each.args } as Values),
    );
    const isEnded = (record: string): boolean => (declaredRolls.includes(record) ? destroying : ownership.prunes);
    // The links of a replaced server went with it.
    const links = this.#findings.flatMap(({ kind, undeclared }) =>
      undeclared
        .filter(({ values }) => textsIn(values).some((text) => ownership.replaced.has(text)))
        .flatMap(({ id, values }) => ownership.recordsOf(kind, id, values)),
    );
    return [
      ...unused.flatMap(({ kind }) => [usesRecord(kind), ...this.#held(prunedPrefix(kind))]),
      ...this.#held(ROLL_PREFIX).filter(isEnded),
      ...links,
    ];
  }
}
