import type { ObjectType } from "./object-type.ts";

export const servers: Record<string, ObjectType> = {};
