import { computeZones } from "../../api/compute-catalog.ts";
import { lowerCase } from "../../kit/text-fields.ts";
import { zoneListId } from "../../kit/zones.ts";
import { dataSource } from "../../schema/definition.ts";
import { string } from "../../schema/field.ts";

export const availabilityZones = dataSource("openstack_compute_availability_zones_v2", {
  doc: "Lists the availability zones for servers.",
  fields: {
    state: string("Which zones to list.").canonical(lowerCase).oneOf("available", "unavailable").default("available"),
    names: string("Their names, sorted.").list().computed(),
  },
  async read({ cloud, want: { state } }) {
    const available = lowerCase(state) === "available";
    const zones = (await cloud.list(computeZones)).filter(({ zoneState }) => zoneState.available === available);
    const names = zones.map(({ id }) => id).sort();
    return { id: zoneListId(names), state, names };
  },
});
