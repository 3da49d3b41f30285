import { lowerCase } from "../../../../kit/text-fields.ts";
import { action } from "../../../../schema/definition.ts";
import { ref, string } from "../../../../schema/field.ts";
import { servers } from "../../api.ts";
import { POWER_STATES, setPower } from "../power.ts";

export const powerAction = action("openstack_compute_instance_power_v2", {
  doc:
    "Starts, stops, pauses or shelves a server. One that is in that state already is left alone.\n\n" +
    "A server's own `power_state` sets it back in the next apply, unless that is in its `ignore_changes`.",
  fields: {
    instance_id: ref(servers, "The server.").required(),
    power_state: string("The state to reach. Shelving keeps the root disk and volumes; Nova discards ephemeral disks.")
      .canonical(lowerCase)
      .oneOfAnyCase(...POWER_STATES)
      .required(),
  },
  timeout: "30m",
  async invoke({ cloud, want: { instance_id: id, power_state }, progress }) {
    const { status } = await cloud.require(servers, id);
    const goal = power_state.toUpperCase();
    if (status !== goal) progress(`Bringing the server ${id} from ${status} to ${goal}.`);
    // The server may change while this waits for its lock.
    cloud.forgetSeen();
    await setPower(cloud, id, goal);
    progress(`The server ${id} is ${goal}.`);
  },
});
