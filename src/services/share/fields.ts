import type { Body } from "../../cloud/rest/collection.ts";
import { string } from "../../schema/field.ts";

export const name = string("Its name.");
export const description = string("Its description.");
export const projectId = string("The project that owns it.").computed();
export const timeouts = { create: "10m", update: "10m", delete: "10m" };

type Labels = Record<"name" | "description", string | null | undefined>;

/** The hooks for the name and description of a share or a snapshot, which an update knows under other keys. */
export const labelHooks = {
  createBody: ({ want }: { want: Labels }): Body => ({ name: want.name, description: want.description }),
  updateBody: ({ want }: { want: Labels }): Body => ({
    display_name: want.name ?? "",
    display_description: want.description ?? "",
  }),
  read: (row: Partial<Labels>): Labels => ({ name: row.name, description: row.description }),
};
