import type { ObjectType } from "./object-type.ts";

export const compute: Record<string, ObjectType> = {};
