import { string } from "../../schema/field.ts";

export const name = string("Its name.");
export const description = string("Its description.");
export const projectId = string("The project that owns it.").computed();
export const timeouts = { create: "10m", update: "10m", delete: "10m" };
