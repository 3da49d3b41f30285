import { stableId } from "../keystone/directory.ts";

/** A UUID that is the same in every run, for a seeded object. */
export function stableUuid(name: string): string {
  return stableId(name).replace(/^(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-4$3-8$4-");
}
