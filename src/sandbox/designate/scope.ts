import { isOn } from "../core/checks.ts";
import { ApiError } from "../core/errors.ts";
import type { BaseCall } from "../core/router.ts";

/** Parameters that do what the header for all projects does. */
export const ALL_PROJECTS = ["all_projects", "all_tenants"];

export const forbidden = (): ApiError => new ApiError(403, "forbidden", "Forbidden");

/** Even an administrator works in the token's project, unless a header names another or all of them. */
export function scopeOf({ caller, header, query }: BaseCall): { project: string; allProjects: boolean } {
  const other = header("x-auth-sudo-project-id");
  const allProjects = isOn(header("x-auth-all-projects")) || ALL_PROJECTS.some((key) => isOn(query.get(key) ?? ""));
  if ((other || allProjects) && !caller.admin) throw forbidden();
  return { project: other || caller.projectId, allProjects };
}

export function reaches(call: BaseCall, { project_id }: { project_id: string }): boolean {
  const { project, allProjects } = scopeOf(call);
  return allProjects || project_id === project;
}
