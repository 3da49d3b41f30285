import { resources, serviceOfType } from "../../../src/services/index.ts";
import { computeAdmin, imageSharing, volumeAdmin } from "./admin.ts";
import { attachments } from "./attachments.ts";
import { compute } from "./compute.ts";
import { database } from "./database.ts";
import { dns } from "./dns.ts";
import { identity } from "./identity.ts";
import { image } from "./image.ts";
import { loadBalancer } from "./load-balancer.ts";
import { network } from "./network.ts";
import { objectStore } from "./object-store.ts";
import type { Exceptions, ObjectType } from "./object-type.ts";
import { orchestration } from "./orchestration.ts";
import { restObject } from "./rest.ts";
import { share } from "./share.ts";
import { volume } from "./volume.ts";

const EXCEPTIONS: Exceptions = {
  ...attachments,
  ...compute,
  ...computeAdmin,
  ...database,
  ...dns,
  ...identity,
  ...image,
  ...imageSharing,
  ...loadBalancer,
  ...network,
  ...objectStore,
  ...orchestration,
  ...share,
  ...volume,
  ...volumeAdmin,
};

export function objectType(type: string): ObjectType {
  const collection = resources.get(type)?.collection;
  const found = { service: serviceOfType.get(type), ...(collection && restObject(collection)), ...EXCEPTIONS[type] };
  const { service, fetch, remove } = found;
  if (!service || !fetch || !remove) throw new Error(`${type} is no plain REST type: add it to test/support/objects`);
  return { ...found, service, fetch, remove };
}
