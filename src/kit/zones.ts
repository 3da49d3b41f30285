import { crc32 } from "node:zlib";
import * as v from "valibot";
import type { Collection } from "../cloud/rest/collection.ts";
import { row } from "../cloud/rest/shapes.ts";
import { type DataSourceDefinition, dataSource } from "../schema/definition.ts";
import { string } from "../schema/field.ts";
import { lowerCase } from "./text-fields.ts";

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

/** The id of a data source that lists availability zones. */
export const zoneListId = (names: readonly string[]): string => String(crc32(names.map((name) => `${name}-`).join("")));

/** Nova's or Cinder's availability zones. */
export function zonesLookup(type: string, service: "compute" | "volume", objects: string): DataSourceDefinition {
  return dataSource(type, {
    doc: `Lists the availability zones for ${objects}.`,
    fields: {
      state: string("Which zones to list.")
        .canonical(lowerCase)
        .oneOfAnyCase("available", "unavailable")
        .default("available"),
      names: string("Their names, sorted.").list().computed(),
    },
    async read({ cloud, want: { state } }) {
      const available = lowerCase(state) === "available";
      const zones = await cloud.list(availabilityZones(service));
      const names = zones.flatMap(({ id, zoneState }) => (zoneState.available === available ? id : [])).sort();
      return { id: zoneListId(names), state, names };
    },
  });
}
