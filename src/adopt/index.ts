// The steps of `adopt`:
// 1. List the objects of every type that the filters reach.
// 2. Import those that the filters select.
// 3. Write each as a resource, with references or data sources in place of ids, and draw the picture.

import { Account } from "../cloud/account.ts";
import { Connection, type ConnectionOptions } from "../cloud/connection.ts";
import { CloudError } from "../cloud/errors.ts";
import { validate } from "../lifecycle/validate.ts";
import { UNKNOWN } from "../schema/values.ts";
import { Relations } from "../services/adopt-relations.ts";
import { argumentsOf } from "./arguments.ts";
import { writeConfiguration } from "./configuration.ts";
import { type Adopted, type Discovery, discover, type Omission, omission } from "./discover.ts";
import { writeNewFiles } from "./files.ts";
import { evaluate } from "./ignore-changes.ts";
import { ProjectInventory } from "./inventory.ts";
import { Linker } from "./linker.ts";
import { nameAll } from "./names.ts";
import type { Selection } from "./selection.ts";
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
  /** The variables that need a value before a plan. */
  readonly variables: string[];
  readonly skipped: Omission[];
  /** Adopted without an argument that may be secret. */
  readonly withheld: Omission[];
  readonly failed: Omission[];
  /** What could not be listed, as sentences. */
  readonly gaps: string[];
}

/** A project's objects, and how they relate. */
export interface Project {
  readonly name: string;
  readonly inventory: ProjectInventory;
  readonly relations: Relations;
}

/** Lists the login's project, with a client that refuses writes. */
export async function listProject(connection: Connection, selection: Selection): Promise<Project> {
  const { projectId, projectName = projectId, userId } = await connection.identity();
  if (!projectId) throw new CloudError("The login names no project. Set OS_PROJECT_NAME or OS_PROJECT_ID.");
  const inventory = new ProjectInventory(new Account(connection, undefined, { readOnly: true }), projectId, userId);
  await inventory.load(selection.listed);
  return { name: String(projectName), inventory, relations: new Relations(inventory) };
}

/** Why no valid configuration describes the object, such as an image that has no format. */
function whyInvalid(object: Adopted, relations: Relations): string | undefined {
  const { definition } = object.rule;
  const { values, variables } = argumentsOf(object, relations);
  const config = {
    ...evaluate(definition.fields, values),
    ...Object.fromEntries(variables.map((name) => [name, UNKNOWN])),
  };
  // The detail could quote a value.
  const problem = validate(definition, config).find(({ severity }) => severity === "error");
  return problem && `no configuration can describe its ${problem.path?.[0]}`;
}

/** Writes a configuration that imports what was discovered into `folder`. */
export async function writeAdoption(folder: string, project: Project, discovery: Discovery): Promise<Adoption> {
  const { name, inventory, relations } = project;
  const skipped = [
    ...discovery.skipped,
    ...discovery.unimportable.map((each) => omission(each, "it cannot be imported")),
  ];
  const adopted = discovery.adopted.filter((object) => {
    const reason = whyInvalid(object, relations);
    if (reason) skipped.push(omission(object, reason));
    return !reason;
  });
  const absent =
    inventory.absent.size > 0 ? [`The cloud has no ${[...inventory.absent].sort().join(", ")} in this region.`] : [];
  const failed = discovery.failed.map((each) => omission(each, each.reason));
  const report = { project: name, skipped, failed, gaps: [...absent, ...[...inventory.gaps].sort()] };
  if (adopted.length === 0) return { ...report, files: [], adopted: [], notes: [], variables: [], withheld: [] };

  const objects = nameAll(adopted);
  const linker = new Linker(inventory, relations, objects);
  const { files, ...written } = await writeConfiguration(objects, relations, linker);
  const drawn = objects.map(({ rule, label, state }) => ({ type: rule.definition.type, label, state }));
  files.set("topology.svg", await drawTopology([...drawn, ...linker.dataBlocks]));
  await writeNewFiles(folder, files);
  const notes = [...new Set(adopted.flatMap(({ rule }) => rule.note ?? []))];
  return {
    ...report,
    ...written,
    files: [...files.keys()].sort(),
    adopted: adopted.map(({ rule }) => rule.name),
    notes,
  };
}

/** Reads the current project, and writes a configuration that imports it into `folder`. */
export async function adopt(folder: string, filters: Filters, options: ConnectionOptions = {}): Promise<Adoption> {
  const selection = select(filters);
  const connection = await Connection.open({}, options);
  try {
    const project = await listProject(connection, selection);
    return await writeAdoption(folder, project, await discover(project.inventory, project.relations, selection));
  } finally {
    await connection.close();
  }
}
