import type { Cloud } from "../../cloud/cloud.ts";
import { lowerCase } from "../../kit/text-fields.ts";
import { type Field, string } from "../../schema/field.ts";

export const description = string("Its description.");

/** Keystone drops the spaces around a name. */
export const trimmedName = (doc: string): Field<string> => string(doc).canonical((text) => text.trim());

/** Most of Keystone's databases ignore case, and configurations rely on it to find `Default` or `member`. */
export const nameFilter = string("Its name.").canonical(lowerCase);

export async function currentUserId(cloud: Cloud): Promise<string> {
  return (await cloud.connection.identity(cloud.deadline.signal)).userId;
}
