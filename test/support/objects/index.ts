import type { Service } from "../http.ts";
import { computeAdmin, imageSharing, volumeAdmin } from "./admin.ts";
import { attachments } from "./attachments.ts";
import { compute } from "./compute.ts";
import { dns } from "./dns.ts";
import { identity } from "./identity.ts";
import { image } from "./image.ts";
import { keyManager } from "./key-manager.ts";
import { loadBalancer } from "./load-balancer.ts";
import { network } from "./network.ts";
import { objectStore } from "./object-store.ts";
import type { ObjectType } from "./object-type.ts";
import { servers } from "./servers.ts";
import { share } from "./share.ts";
import { volume } from "./volume.ts";

const TABLES: [Service, Record<string, ObjectType>][] = [
  ["network", network],
  ["compute", compute],
  ["compute", servers],
  ["compute", attachments],
  ["load-balancer", loadBalancer],
  ["share", share],
  ["object-store", objectStore],
  ["dns", dns],
  ["key-manager", keyManager],
  ["identity", identity],
  ["image", image],
  ["volume", volume],
  ["volume", volumeAdmin],
  ["compute", computeAdmin],
  ["image", imageSharing],
];

export function objectType(resourceType: string): ObjectType & { service: Service } {
  for (const [service, table] of TABLES) {
    const found = table[resourceType];
    if (found) return { service, ...found };
  }
  throw new Error(`add ${resourceType} to its service's table in test/support/objects`);
}
