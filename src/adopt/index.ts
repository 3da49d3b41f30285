import { Account } from "../cloud/account.ts";
import { Connection, type ConnectionOptions } from "../cloud/connection.ts";
import { CloudError } from "../cloud/errors.ts";
import { writeConfiguration } from "./configuration.ts";
import { discover, type Omission } from "./discover.ts";
import { writeNewFiles } from "./files.ts";
import { Linker } from "./linker.ts";
import { nameAll } from "./names.ts";
import { Project } from "./project.ts";
import type { Filters } from "./selection.ts";
import { drawTopology } from "./topology/index.ts";

export interface Adoption {
  readonly project: string;
  /** None if nothing was adopted. */
  readonly files: string[];
  /** The kind of each adopted object. */
  readonly adopted: string[];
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
    const project = new Project(new Account(connection, undefined, { readOnly: true }), projectId, userId);
    const { adopted, skipped, failed } = await discover(project, filters);
    const report = { project: String(projectName), skipped, failed, gaps: [...project.gaps].sort() };
    if (adopted.length === 0) return { ...report, files: [], adopted: [], withheld: [] };

    const objects = nameAll(adopted);
    const linker = new Linker(project, objects);
    const { files, withheld } = await writeConfiguration(objects, project, linker);
    const picture = await drawTopology([
      ...objects.map(({ kind: { type }, label, state }) => ({ type, label, state })),
      ...linker.sources,
    ]);
    files.set("topology.svg", picture);
    await writeNewFiles(folder, files);
    return { ...report, files: [...files.keys()].sort(), adopted: adopted.map(({ kind }) => kind.name), withheld };
  } finally {
    await connection.close();
  }
}
