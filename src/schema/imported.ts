// What an import could not learn. An argument stays in these lists until an applied configuration states it.
import * as v from "valibot";
import { type Memory, memo } from "./memory.ts";

const names = v.array(v.string());

/** The arguments that the cloud hid. The first value configured is only recorded. */
export const unseenArguments = memo("unseen", names);

/** The `partlyRead` arguments, whose state is the import's own account of what the cloud shows. */
export const unconfirmedArguments = memo("unconfirmed", names);

export function isUnconfirmed(memory: Readonly<Memory>, name: string): boolean {
  return unconfirmedArguments.get(memory)?.includes(name) ?? false;
}

/** Takes the arguments that an apply has stated off both lists. */
export function confirmArguments(memory: Memory, isStated: (name: string) => boolean): void {
  for (const list of [unseenArguments, unconfirmedArguments]) {
    const left = list.get(memory)?.filter((name) => !isStated(name));
    list.set(memory, left?.length ? left : undefined);
  }
}

/**
 * Version 0.1.0 listed every argument of an imported object under `unclaimed`, and let a configuration omit them.
 * They open as unconfirmed, so that omitting one still replaces nothing.
 */
export function migrateImport({ unclaimed, ...memory }: Readonly<Memory>): Memory {
  if (!v.is(names, unclaimed)) return memory;
  // It also noted that none of an imported image's properties was the configuration's.
  return { ...memory, unconfirmed: unclaimed, ...(unclaimed.includes("properties") && { properties: undefined }) };
}
