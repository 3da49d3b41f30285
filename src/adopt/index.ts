// The steps of `adopt`:
// 1. List the objects of every type that has an export rule.
// 2. Import those that the filters select.
// 3. Write each as a resource, with references or data sources in place of ids, and draw the picture.

import { Account } from "../cloud/account.ts";
import { Connection, type ConnectionOptions } from "../cloud/connection.ts";
import { CloudError } from "../cloud/errors.ts";
import { exportRules } from "../services/adopt.ts";
import { Relations } from "../services/adopt-relations.ts";
import { writeConfiguration } from "./configuration.ts";
import { discover, type Omission } from "./discover.ts";
import { writeNewFiles } from "./files.ts";
import { ProjectInventory } from "./inventory.ts";
import { Linker } from "./linker.ts";
import { nameAll } from "./names.ts";
import { type Filters, select } from "./selection.ts";
import { drawTopology } from "./topology/index.ts";

export interface Adoption {
  readonly project: string;
  /** None if nothing was adopted. */
  readonly files: string[];
  /** The kind of each adopted object. */
  readonly adopted: string[];
  /** What the user should know about the adopted types, as sentences. */
  readonly notes: string[];
  readonly skipped: Omission[];
  /** Adopted without an argument that may be secret. */
  readonly withheld: Omission[];
  readonly failed: Omission[];
  /** What could not be listed, as sentences. */
  readonly gaps: string[];
}

/** Reads the current project, and writes a configuration that imports it into `folder`. */
export async function adopt(folder: string, filters: Filters, options: ConnectionOptions = {}): Promise<Adoption> {
  const connection = await Connection.open({}, options);
  try {
    const { projectId, projectName = projectId, userId } = await connection.identity();
    if (!projectId) throw new CloudError("The login names no project. Set OS_PROJECT_NAME or OS_PROJECT_ID.");
    const selection = select(filters);
    const inventory = new ProjectInventory(new Account(connection, undefined, { readOnly: true }), projectId, userId);
    await inventory.load(exportRules);
    const relations = new Relations(inventory);
    const { adopted, skipped, failed } = await discover(inventory, relations, selection);
    const report = { project: String(projectName), skipped, failed, gaps: [...inventory.gaps].sort() };
    if (adopted.length === 0) return { ...report, files: [], adopted: [], notes: [], withheld: [] };

    const objects = nameAll(adopted);
    const linker = new Linker(inventory, relations, objects);
    const { files, withheld } = await writeConfiguration(objects, relations, linker);
    const picture = await drawTopology([
      ...objects.map(({ rule, label, state }) => ({ type: rule.definition.type, label, state })),
      ...linker.dataBlocks,
    ]);
    files.set("topology.svg", picture);
    await writeNewFiles(folder, files);
    const notes = [...new Set(adopted.flatMap(({ rule }) => rule.note ?? []))];
    return {
      ...report,
      files: [...files.keys()].sort(),
      adopted: adopted.map(({ rule }) => rule.name),
      notes,
      withheld,
    };
  } finally {
    await connection.close();
  }
}
