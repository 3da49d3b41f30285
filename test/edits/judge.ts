// The four ways in which an edit goes worse with ours than with upstream.
import { fieldsOf, HELPER, typeOf } from "./configuration.ts";
import { EXCUSED } from "./excused.ts";
import { type Case, caseId } from "./generate.ts";
import { mismatches, shown } from "./mismatches.ts";
import type { Outcome, Step } from "./play.ts";

export interface Failure {
  rule: "deletes" | "fails" | "differs" | "unsettled";
  text: string;
}

export interface Played {
  edit: Case;
  ours: Outcome;
  /** Undefined without a peer, and where the peer lacks a type or an argument. */
  peer?: Outcome;
}

/** The step that went wrong, if one did. */
export const stoppedAt = ({ steps }: Outcome): Step | undefined =>
  Object.keys(steps).find((step) => steps[step].errors.length > 0) as Step | undefined;

export const isApplied = ({ steps }: Outcome): boolean => steps.edit?.errors.length === 0;

const isSettled = (outcome: Outcome): boolean =>
  !stoppedAt(outcome) && Object.keys(outcome.steps.replan.planned).length === 0;

/** Whether plain HTTP shows the edited argument. */
export function isVisible({ edit: { type, path }, ours }: Played): boolean {
  const [name] = path;
  return !name || shown(ours.cloud[`${type}.subject`], name, fieldsOf(type)[name].spec) !== undefined;
}

/** Whether the server came back with another image or other files. For that, upstream erases its disk in place. */
function hasNewDisk({ before, after }: Outcome, address: string): boolean {
  const disk = ({ image_id, personality }): string => JSON.stringify([image_id, personality ?? []]);
  const isServer = typeOf(address) === "compute_instance_v2";
  return isServer && address in before && address in after && disk(before[address]) !== disk(after[address]);
}

function* deletions({ ours, peer }: Played): Generator<Failure> {
  for (const step of ["import", "edit"] as const) {
    const theirs = peer?.steps[step];
    if (!theirs) continue;
    // What upstream plans to delete but never reaches is not kept on purpose.
    const goes = (address: string): boolean => theirs.wrote && /replace|delete/.test(theirs.planned[address] ?? "");
    const deleted = (ours.steps[step]?.deleted ?? []).filter((address) => typeOf(address) !== HELPER);
    const isErased = (address: string): boolean => theirs.planned[address] === "update" && hasNewDisk(ours, address);
    for (const address of deleted.filter((each) => !goes(each) && !isErased(each))) {
      yield { rule: "deletes", text: `the ${step} deletes ${address}, which upstream keeps` };
    }
  }
}

function* stops({ edit, ours, peer }: Played): Generator<Failure> {
  const step = stoppedAt(ours);
  if (!step || (step === "create" && edit.origin === "upstream")) return;
  const { errors, wrote } = ours.steps[step];
  const text = `the ${step} ${wrote ? "fails" : "is refused"}: ${errors.join("; ")}`;
  if (step === "replan") yield { rule: "unsettled", text };
  else if (peer && isSettled(peer)) yield { rule: "fails", text };
}

function* differences(played: Played): Generator<Failure> {
  const { edit, ours, peer } = played;
  const theirs = peer && isApplied(peer) ? mismatches(edit, peer).map(({ what }) => what) : undefined;
  for (const { what, text, mayKeep } of mismatches(edit, ours)) {
    if (!mayKeep || (theirs && !theirs.includes(what))) yield { rule: "differs", text };
  }
  // Where the cloud hides the argument, an ignored edit shows only in that upstream acts on it.
  const subject = `${edit.type}.subject`;
  const isIgnored = edit.kind === "change" && !ours.steps.edit.planned[subject] && peer?.steps.edit?.planned[subject];
  // Upstream also updates only to store a flag that asks nothing of the cloud.
  const isStored = isIgnored === "update" && fieldsOf(edit.type)[edit.path[0]].spec.shape.kind === "bool";
  if (isIgnored && !isStored && !isVisible(played) && isSettled(peer)) {
    yield { rule: "differs", text: `the edit plans nothing, where upstream plans to ${isIgnored} ${subject}` };
  }
}

function* allFailures(played: Played): Generator<Failure> {
  yield* deletions(played);
  yield* stops(played);
  if (!isApplied(played.ours)) return;
  yield* differences(played);
  for (const [address, action] of Object.entries(played.ours.steps.replan.planned)) {
    yield { rule: "unsettled", text: `the next plan would ${action} ${address}` };
  }
}

export function judge(played: Played): { failures: Failure[]; excused: Failure[] } {
  const isExcused = ({ rule, text }: Failure): boolean =>
    rule !== "deletes" && EXCUSED.some((it) => it.edits.test(caseId(played.edit)) && it.failure.test(text));
  const found = [...allFailures(played)];
  return { failures: found.filter((each) => !isExcused(each)), excused: found.filter(isExcused) };
}
