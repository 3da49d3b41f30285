// What an import could not learn. An argument stays in these lists until an applied configuration states it.
import * as v from "valibot";
import { type PrivateState, privateEntry } from "./private-state.ts";

const names = v.array(v.string());

/** The arguments that the cloud hid. The first value configured is only recorded. */
export const hiddenArguments = privateEntry("unseen", names);

/**
 * The `partlyRead` arguments. Their state is what the import inferred from the cloud, and no configuration has set it.
 */
export const unconfirmedArguments = privateEntry("unconfirmed", names);

export function isUnconfirmed(privateState: Readonly<PrivateState>, name: string): boolean {
  return unconfirmedArguments.get(privateState)?.includes(name) ?? false;
}

/** Takes the arguments that an apply has stated off both lists. */
export function confirmArguments(privateState: PrivateState, isStated: (name: string) => boolean): void {
  for (const list of [hiddenArguments, unconfirmedArguments]) {
    const left = list.get(privateState)?.filter((name) => !isStated(name));
    list.set(privateState, left?.length ? left : undefined);
  }
}

/**
 * Version 0.1.0 listed every argument of an imported object under `unclaimed`, and let a configuration omit them.
 * They open as unconfirmed, so that omitting one still replaces nothing.
 */
export function migrateImport({ unclaimed, ...privateState }: Readonly<PrivateState>): PrivateState {
  if (!v.is(names, unclaimed)) return privateState;
  // It also noted that none of an imported image's properties was the configuration's.
  return {
    ...privateState,
    unconfirmed: unclaimed,
    ...(unclaimed.includes("properties") && { properties: undefined }),
  };
}
