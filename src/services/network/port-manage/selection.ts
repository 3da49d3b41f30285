import type { Cloud } from "../../../cloud/cloud.ts";
import { CloudError } from "../../../cloud/errors.ts";
import { without } from "../../../kit/members.ts";
import { isBlank } from "../../../schema/values.ts";
import { type Port, ports } from "../api.ts";
import { type Filter, findPorts, matchingPorts } from "../port/filter.ts";
import { byId } from "../port/listing.ts";
import type { Selectors } from "./fields.ts";
import { undone } from "./step.ts";
import type { UndoRecord } from "./undo-record.ts";

export interface Selection {
  /** In the order of their ids. */
  readonly selected: Port[];
  /** Ports in the undo record that still exist and are no longer selected. */
  readonly leaving: Port[];
}

export function selectorProblem({ port_ids, filter: [filter] }: Selectors): string | undefined {
  if (!filter) return port_ids ? undefined : "or port_ids must be given";
  if (port_ids) return "cannot be used together with port_ids";
  return Object.values(filter).every(isBlank) ? "must not be empty, since it would select every port" : undefined;
}

async function currentProject(cloud: Cloud): Promise<string> {
  const { projectId } = await cloud.connection.identity();
  if (projectId) return projectId;
  throw new CloudError("The login is not scoped to a project. Select the ports with a filter that has a project_id.");
}

async function named(cloud: Cloud, ids: readonly string[]): Promise<Port[]> {
  const [rows, project] = await Promise.all([cloud.fetchAll(ports, ids), currentProject(cloud)]);
  const foreign = rows.find((row) => (row.project_id ?? row.tenant_id) !== project);
  if (!foreign) return rows;
  throw new CloudError(
    `Port ${foreign.id} belongs to another project. Select it with a filter that has that project_id.`,
  );
}

const idsOf = (rows: readonly Port[]): string[] => rows.map((row) => row.id);

/** A filter sees each port as it would be without our changes, so that they never move a port in or out. */
export async function select(cloud: Cloud, selectors: Selectors, undoRecord: UndoRecord): Promise<Selection> {
  const problem = selectorProblem(selectors);
  if (problem) throw new CloudError(`filter ${problem}.`);
  const stated: Filter | undefined = selectors.filter[0];
  const filter = stated && {
    ...stated,
    project_id: stated.project_id ?? (stated.tenant_id ? undefined : await currentProject(cloud)),
  };
  const found = filter ? await findPorts(cloud, filter) : await named(cloud, selectors.port_ids ?? []);
  const all = byId([...found, ...(await cloud.fetchAll(ports, without([...undoRecord.keys()], idsOf(found))))]);
  const chosen = new Set(
    idsOf(
      filter
        ? matchingPorts(
            all.map((row) => undone(row, undoRecord.get(row.id))),
            filter,
          )
        : found,
    ),
  );
  return {
    selected: all.filter(({ id }) => chosen.has(id)),
    leaving: all.filter(({ id }) => !chosen.has(id) && undoRecord.has(id)),
  };
}
