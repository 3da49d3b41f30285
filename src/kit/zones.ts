import { crc32 } from "node:zlib";

/** The id of a data source that lists availability zones. */
export const zoneListId = (names: readonly string[]): string => String(crc32(names.map((name) => `${name}-`).join("")));
