import type { ObjectType } from "./object-type.ts";

export const volume: Record<string, ObjectType> = {};
