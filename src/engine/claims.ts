import * as v from "valibot";
import { type Memory, memo } from "../schema/memory.ts";

const names = v.array(v.string());

/** After an import: the arguments that no applied configuration has stated. Omitting one leaves it alone. */
export const unclaimedArguments = memo("unclaimed", names);

/** After an import: the arguments that the cloud did not tell. The first value configured is taken on trust. */
export const unseenArguments = memo("unseen", names);

export function isUnclaimed(memory: Readonly<Memory>, name: string): boolean {
  return unclaimedArguments.get(memory)?.includes(name) ?? false;
}

/** An apply has put these arguments under the configuration's control. */
export function claim(memory: Memory, isClaimed: (name: string) => boolean): void {
  const unclaimed = unclaimedArguments.get(memory)?.filter((name) => !isClaimed(name));
  unclaimedArguments.set(memory, unclaimed?.length ? unclaimed : undefined);
  const unseen = unseenArguments.get(memory)?.filter((name) => !isClaimed(name));
  unseenArguments.set(memory, unseen?.length ? unseen : undefined);
}
