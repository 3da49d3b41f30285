import { part } from "../../../kit/part.ts";
import { string } from "../../../schema/field.ts";
import { type Server, servers } from "../api.ts";

/** The spelling that existing state and outputs have. */
const spelled = (time: string | null | undefined): string | undefined =>
  time?.replace("T", " ").replace("Z", " +0000 UTC");

export function readTimes({ created, updated }: Server): Record<"created" | "updated", string | undefined> {
  return { created: spelled(created), updated: spelled(updated) };
}

export const times = part(servers, {
  fields: {
    created: string("When it was created, such as `2025-01-31 12:00:00 +0000 UTC`.").computed(),
    updated: string("When it last changed.").computed(),
  },
  read: readTimes,
});
