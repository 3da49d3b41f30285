import * as v from "valibot";
import type { Collection } from "../cloud/collection.ts";
import { row } from "./shapes.ts";

const zoneShape = row({ zoneState: v.object({ available: v.boolean() }) });

/** Nova and Cinder list their zones alike. */
export function availabilityZones(service: "compute" | "volume"): Collection<v.InferOutput<typeof zoneShape>> {
  return {
    name: "availability zone",
    service,
    path: ["os-availability-zone"],
    listEnvelope: "availabilityZoneInfo",
    shape: zoneShape,
    idKey: "zoneName",
  };
}
