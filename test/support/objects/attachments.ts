import type { ObjectType } from "./object-type.ts";

export const attachments: Record<string, ObjectType> = {};
