import * as v from "valibot";
import { type Memory, memo } from "../../schema/memory.ts";

/**
 * What a server's arguments were before someone migrated or rebuilt it. A configuration that still says so has not
 * changed, and must not cost the server its disk.
 */
const formerValues = memo("formerly", v.record(v.string(), v.array(v.string())));

export function noteFormer(memory: Memory, name: string, value: string | undefined): void {
  if (value === undefined || isFormer(memory, name, value)) return;
  const all = formerValues.get(memory) ?? {};
  formerValues.set(memory, { ...all, [name]: [...(all[name] ?? []), value] });
}

export function isFormer(memory: Readonly<Memory>, name: string, value: unknown): boolean {
  return formerValues.get(memory)?.[name]?.some((former) => former === value) ?? false;
}

export function forgetFormer(memory: Memory, ...names: string[]): void {
  const kept = Object.entries(formerValues.get(memory) ?? {}).filter(([name]) => !names.includes(name));
  formerValues.set(memory, kept.length > 0 ? Object.fromEntries(kept) : undefined);
}
