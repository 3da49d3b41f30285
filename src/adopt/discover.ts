// Decides which of the project's objects to adopt, and reads them as an import would.

import { importObject } from "../lifecycle/read.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { elementsOf, membersOf } from "../schema/meaning.ts";
import { importedDisks } from "../services/compute/server/disks/imported.ts";
import { resources } from "../services/index.ts";
import { inParallel } from "./inventory.ts";
import type { Adopted, Kind } from "./kind.ts";
import { kinds } from "./kinds/index.ts";
import { serverKind } from "./kinds/servers.ts";
import type { Project } from "./project.ts";
import { type Filters, matches, selectKinds } from "./selection.ts";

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

export function definitionOf({ type }: Kind): ResourceDefinition {
  const definition = resources.get(type);
  if (!definition) throw new Error(`There is no resource ${type}.`);
  return definition;
}

export async function discover(project: Project, filters: Filters): Promise<Discovery> {
  const wanted = selectKinds(filters);
  const found: Discovery = { adopted: [], skipped: [], failed: [] };
  const seen = new Map<string, { label: string; matched: boolean }>();
  await project.load();
  for (const kind of kinds) {
    const candidates = (await kind.find(project)).map(({ row, importId = row.id, parent, skip, label: detail }) => {
      const above = seen.get(parent ?? "");
      const label = String(row.name || [above?.label, detail].filter(Boolean).join(" ") || kind.name);
      const matched = matches(filters, row) || above?.matched === true;
      if (!seen.has(row.id)) seen.set(row.id, { label, matched });
      return { row, importId, label, skip, selected: matched && wanted.has(kind) };
    });
    const outcomes = await inParallel(candidates, async ({ row, importId, skip, selected }) => {
      // Only a server's import tells which volume it boots from, and the volumes need that either way.
      const needed = (selected && !skip) || (kind === serverKind && !row.image);
      return needed ? importObject(definitionOf(kind), project.account, importId) : undefined;
    });
    for (const [index, { row, importId, label, skip, selected }] of candidates.entries()) {
      const { state, privateState = {}, diagnostics = [] } = outcomes[index] ?? {};
      const root = importedDisks.get(privateState)?.find(({ isRoot }) => isRoot);
      const isReadyMade = membersOf(elementsOf(state?.block_device)[0]).source_type === "volume";
      if (root) project.bootVolumes.set(root.id, isReadyMade ? "ready-made" : "made by Nova");
      if (!selected) continue;
      const about = { kind: kind.name, id: importId, label };
      if (skip) found.skipped.push({ ...about, reason: skip });
      else if (state) found.adopted.push({ kind, row, importId, label, state, privateState });
      else found.failed.push({ ...about, reason: diagnostics.map(({ detail }) => detail).join(" ") });
    }
  }
  return found;
}
