import type { Cloud } from "../cloud/cloud.ts";
import type { RestClient } from "../cloud/rest/client.ts";
import { type ChildCollection, under } from "../cloud/rest/collection.ts";
import type { ListOp } from "../schema/listing.ts";
import { linkedIds } from "./rest-listing.ts";

interface Requests<Ends> {
  all(op: ListOp): Promise<Ends[]>;
  exists(cloud: RestClient, ends: Ends): Promise<boolean>;
  give(cloud: Cloud, ends: Ends): Promise<unknown>;
  revoke(cloud: Cloud, ends: Ends): Promise<unknown>;
}

/** The requests of a `grant` of a private type to a project, which Cinder and Manila take alike. */
export function typeAccess<TypeField extends string>(
  typeField: TypeField,
  projects: ChildCollection,
): Requests<Record<TypeField | "project_id", string>> {
  type Ends = Record<TypeField | "project_id", string>;
  const act =
    (action: string) =>
    (cloud: Cloud, ends: Ends): Promise<unknown> =>
      cloud.call(projects.parent, [ends[typeField], "action"], {
        method: "POST",
        body: { [action]: { project: ends.project_id } },
      });
  return {
    all: async (op) =>
      (await linkedIds(op, projects)).map(([type, project_id]) => ({ [typeField]: type, project_id }) as Ends),
    exists: async (cloud, ends) =>
      (await cloud.list(under(projects, ends[typeField]))).some(({ id }) => id === ends.project_id),
    give: act("addProjectAccess"),
    revoke: act("removeProjectAccess"),
  };
}
