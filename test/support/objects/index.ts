import type { Service } from "../http.ts";
import { network } from "./network.ts";
import type { ObjectType } from "./object-type.ts";

const TABLES: [Service, Record<string, ObjectType>][] = [["network", network]];

export function objectType(resourceType: string): ObjectType & { service: Service } {
  for (const [service, table] of TABLES) {
    const found = table[resourceType];
    if (found) return { service, ...found };
  }
  throw new Error(`add ${resourceType} to its service's table in test/support/objects`);
}
