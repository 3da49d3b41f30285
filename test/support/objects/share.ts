import type { ObjectType } from "./object-type.ts";

export const share: Record<string, ObjectType> = {};
