import type { ObjectType } from "./object-type.ts";

export const image: Record<string, ObjectType> = {};
