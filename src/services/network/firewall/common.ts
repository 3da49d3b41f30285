import { bool } from "../../../schema/field.ts";
import type { Listed } from "../../../schema/listing.ts";
import { extension } from "../api.ts";
import { description, name, tenantId } from "../common.ts";

export const commonFields = {
  name,
  description,
  tenant_id: tenantId.conflicts("project_id"),
  project_id: tenantId.conflicts("tenant_id"),
  shared: bool("Whether every project may use it."),
};

export const commonFilters = ["name", "description", "tenant_id", "project_id", "shared"] as const;
export const commonOutputs = ["tenant_id", "project_id", "shared"] as const;

/** Neutron gives each project a group, two policies and four rules, and keeps their names for itself. */
export const commonDeclaration = {
  needs: extension("fwaas_v2"),
  managedBy: ({ row }: Listed): string | undefined =>
    /^default( (in|e)gress( ipv[46])?)?$/.test(String(row?.name)) ? "Neutron" : undefined,
};
