import * as v from "valibot";
import { type PrivateState, privateEntry } from "../../../schema/private-state.ts";

/**
 * What a server's arguments were before someone migrated or rebuilt it. A configuration that still has those values has
 * not changed, so it must not replace or rebuild the server.
 */
const previousValues = privateEntry("formerly", v.record(v.string(), v.array(v.string())));

export function notePrevious(privateState: PrivateState, name: string, value: string | undefined): void {
  if (value === undefined || isPrevious(privateState, name, value)) return;
  const all = previousValues.get(privateState) ?? {};
  previousValues.set(privateState, { ...all, [name]: [...(all[name] ?? []), value] });
}

export function isPrevious(privateState: Readonly<PrivateState>, name: string, value: unknown): boolean {
  return previousValues.get(privateState)?.[name]?.some((former) => former === value) ?? false;
}

export function forgetPrevious(privateState: PrivateState, ...names: string[]): void {
  const kept = Object.entries(previousValues.get(privateState) ?? {}).filter(([name]) => !names.includes(name));
  previousValues.set(privateState, kept.length > 0 ? Object.fromEntries(kept) : undefined);
}
