import type { ObjectType } from "./object-type.ts";

export const loadBalancer: Record<string, ObjectType> = {};
