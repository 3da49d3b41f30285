// What each project uses of its quota, and the refusal when that would be too much.
import { UNLIMITED } from "../core/quotas.ts";
import { conflict } from "./errors.ts";
import type { NeutronState } from "./state.ts";

const TABLES = {
  network: "networks",
  subnet: "subnets",
  subnetpool: "subnetPools",
  port: "ports",
  router: "routers",
  floatingip: "floatingIps",
  rbac_policy: undefined,
  security_group: "groups",
  security_group_rule: "rules",
  trunk: "trunks",
} as const;

export const QUOTA_KEYS = Object.keys(TABLES);

export function usage(db: NeutronState, project: string, key: string): number {
  const table = TABLES[key as keyof typeof TABLES];
  return table ? db[table].rows.by("project_id", project.toLowerCase()).length : 0;
}

export function enforceQuota(db: NeutronState, project: string, key: string, added: number): void {
  if (!db.quotas || db.quotas.limit(project, key) === UNLIMITED) return;
  if (db.quotas.isExceeded(project, key, usage(db, project, key) + added)) {
    throw conflict("OverQuota", `Quota exceeded for resources: ['${key}'].`);
  }
}
