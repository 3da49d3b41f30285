// Decides which of the listed objects to adopt. For each type in turn:
// 1. Give each object a label, and select it if it or its parent matches the filters.
// 2. Import the selected objects, as an engine would.
// 3. Sort them into adopted, skipped and failed.

import pLimit from "p-limit";
import type { Row } from "../cloud/rest/collection.ts";
import { importObject } from "../lifecycle/read.ts";
import type { Description } from "../schema/export-rule.ts";
import { isAbsent } from "../schema/identity.ts";
import type { Listed } from "../schema/listing.ts";
import type { PrivateState } from "../schema/private-state.ts";
import type { Values } from "../schema/values.ts";
import type { Relations, Rule } from "../services/adopt-relations.ts";
import type { ProjectInventory } from "./inventory.ts";
import { matches, type Selection } from "./selection.ts";

/** Enough for the read cache to serve them with few lists. */
export const READS_AT_ONCE = 32;

export interface Found {
  readonly rule: Rule;
  readonly listed: Listed;
  readonly row: Row;
  readonly importId: string;
  readonly label: string;
  /** The id of the object that it is a part of. */
  readonly parent: unknown;
}

export interface Adopted extends Found {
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
  /** What a service owns, or another resource describes. */
  readonly skipped: Omission[];
  /** What no import can take, though it is the user's. */
  readonly unimportable: Found[];
  /** What should have been adopted, but could not be read. */
  readonly failed: (Found & { readonly reason: string })[];
}

export const omission = ({ rule, importId, label }: Found, reason: string): Omission => ({
  kind: rule.name,
  id: importId,
  label,
  reason,
});

interface Candidate {
  readonly found: Found;
  readonly skip: string | false | undefined;
  readonly selected: boolean;
}

/** What a part takes from its parent. */
interface Lineage {
  readonly label: string;
  readonly matched: boolean;
  readonly owner: string | undefined;
}

class Describer {
  readonly #earlier = new Map<unknown, Lineage>();
  readonly #inventory: ProjectInventory;
  readonly #relations: Relations;
  readonly #selection: Selection;

  constructor(inventory: ProjectInventory, relations: Relations, selection: Selection) {
    this.#inventory = inventory;
    this.#relations = relations;
    this.#selection = selection;
  }

  /** What the definition says about a listed object, with the rule's own description on top. */
  describe(rule: Rule, listed: Listed): Candidate[] {
    const [relations, selection] = [this.#relations, this.#selection];
    const { id, importId = id, values } = listed;
    const shown = listed.row ?? { id, name: values.name };
    if (rule.ignores?.(shown, relations, values)) return [];
    const { keys, managedBy } = rule.definition;
    const manager = managedBy?.(listed);
    const usual: Description = { parent: keys.parent && values[keys.parent], skip: manager && `${manager} owns it` };
    const { row = shown, parent, skip, label: detail } = { ...usual, ...rule.describe?.(shown, relations, values) };
    const above = this.#earlier.get(parent);
    const label = String(row.name || [above?.label, detail].filter(Boolean).join(" ") || rule.name);
    const matched = matches(selection, row) || above?.matched === true;
    const owner = this.#inventory.ownerOf(row) ?? (row.name && !keys.parent ? undefined : above?.owner);
    if (!this.#earlier.has(row.id)) this.#earlier.set(row.id, { label, matched, owner });
    const reason = skip || (owner && `${owner} owns it`) || (!selection.types?.length && rule.unlessAsked);
    const selected = matched && selection.rules.has(rule) && !selection.isKnown?.(rule, listed);
    return [{ found: { rule, listed, row, importId, label, parent }, skip: reason, selected }];
  }
}

export async function discover(
  inventory: ProjectInventory,
  relations: Relations,
  selection: Selection,
): Promise<Discovery> {
  const discovery: Discovery = { adopted: [], skipped: [], unimportable: [], failed: [] };
  const describer = new Describer(inventory, relations, selection);
  const limit = pLimit(READS_AT_ONCE);
  for (const rule of selection.listed) {
    const canImport = !isAbsent(rule.definition.identity);
    const objects = (rule.find?.(relations) ?? inventory.listed(rule)).flatMap((each) =>
      describer.describe(rule, each),
    );
    const outcomes = await Promise.all(
      objects.map(({ found: { row, importId }, skip, selected }) => {
        const isNeeded = canImport && ((selected && !skip) || rule.alwaysImports?.(row));
        return isNeeded ? limit(() => importObject(rule.definition, inventory.account, importId)) : undefined;
      }),
    );
    for (const [index, { found, skip, selected }] of objects.entries()) {
      const { state, privateState = {}, diagnostics = [] } = outcomes[index] ?? {};
      if (state) rule.afterImport?.(state, privateState, relations);
      if (!selected || (state && rule.isEmpty?.(state))) continue;
      if (skip) discovery.skipped.push(omission(found, skip));
      else if (!canImport) discovery.unimportable.push(found);
      else if (state) discovery.adopted.push({ ...found, state, privateState });
      else discovery.failed.push({ ...found, reason: diagnostics.map(({ detail }) => detail).join(" ") });
    }
  }
  return discovery;
}
