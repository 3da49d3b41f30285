// Decides which of the listed objects to adopt. For each type in turn:
// 1. Give each object a label, and select it if it or its parent matches the filters.
// 2. Import the selected objects, as an engine would.
// 3. Sort them into adopted, skipped and failed.

import pLimit from "p-limit";
import type { Row } from "../cloud/rest/collection.ts";
import { importObject } from "../lifecycle/read.ts";
import type { Description } from "../schema/export-rule.ts";
import type { Listed } from "../schema/listing.ts";
import type { PrivateState } from "../schema/private-state.ts";
import type { Values } from "../schema/values.ts";
import { exportRules } from "../services/adopt.ts";
import type { Relations, Rule } from "../services/adopt-relations.ts";
import { type ProjectInventory, READS_AT_ONCE } from "./inventory.ts";
import { matches, type Selection } from "./selection.ts";

export interface Adopted {
  readonly rule: Rule;
  readonly row: Row;
  readonly importId: string;
  readonly label: string;
  readonly state: Values;
  readonly privateState: Readonly<PrivateState>;
}

export interface Omission {
  readonly kind: string;
  readonly id: string;
  readonly label: string;
  readonly reason: string;
}

export interface Discovery {
  readonly adopted: Adopted[];
  readonly skipped: Omission[];
  /** What should have been adopted, but could not be read. */
  readonly failed: Omission[];
}

type Described = Description & Pick<Adopted, "row" | "importId">;

/** What the definition says about a listed object, with the rule's own description on top. */
function describe(rule: Rule, found: Listed, relations: Relations): Described[] {
  const { id, importId = id, row = { id }, values } = found;
  if (rule.ignores?.(row, relations, values)) return [];
  const { keys, managedBy } = rule.definition;
  const manager = managedBy?.(found);
  const defaults = { parent: keys.parent && values[keys.parent], skip: manager && `${manager} owns it` };
  return [{ row, importId, ...defaults, ...rule.describe?.(row, relations, values) }];
}

export async function discover(
  inventory: ProjectInventory,
  relations: Relations,
  selection: Selection,
): Promise<Discovery> {
  const discovery: Discovery = { adopted: [], skipped: [], failed: [] };
  const earlier = new Map<unknown, { label: string; matched: boolean }>();
  const limit = pLimit(READS_AT_ONCE);
  for (const rule of exportRules) {
    const listed = rule.find?.(relations) ?? inventory.listed(rule);
    const objects = listed
      .flatMap((found) => describe(rule, found, relations))
      .map(({ row, importId, parent: parentId, skip, label: detail }) => {
        const parent = earlier.get(parentId);
        const label = String(row.name || [parent?.label, detail].filter(Boolean).join(" ") || rule.name);
        const matched = matches(selection, row) || parent?.matched === true;
        if (!earlier.has(row.id)) earlier.set(row.id, { label, matched });
        return { row, importId, label, skip, selected: matched && selection.rules.has(rule) };
      });
    const outcomes = await Promise.all(
      objects.map(({ row, importId, skip, selected }) => {
        const isNeeded = (selected && !skip) || rule.alwaysImports?.(row);
        return isNeeded ? limit(() => importObject(rule.definition, inventory.account, importId)) : undefined;
      }),
    );
    for (const [index, { row, importId, label, skip, selected }] of objects.entries()) {
      const { state, privateState = {}, diagnostics = [] } = outcomes[index] ?? {};
      if (state) rule.afterImport?.(state, privateState, relations);
      if (!selected) continue;
      const about = { kind: rule.name, id: importId, label };
      if (skip) discovery.skipped.push({ ...about, reason: skip });
      else if (state) discovery.adopted.push({ rule, row, importId, label, state, privateState });
      else discovery.failed.push({ ...about, reason: diagnostics.map(({ detail }) => detail).join(" ") });
    }
  }
  return discovery;
}
