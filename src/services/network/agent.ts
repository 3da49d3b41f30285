import type { Collection, Row } from "../../cloud/rest/collection.ts";
import { plainLookup } from "../../kit/lookup.ts";
import { bool, ref, string } from "../../schema/field.ts";
import { projectless } from "./api.ts";

export const agents: Collection<Row, "network agent"> = {
  ...projectless("network agent", "agent"),
  refusedFilters: ["alive"],
};

export const agentLookup = plainLookup("openstack_networking_agent_v2", agents, {
  doc: "Finds one of Neutron's agents. It needs admin.",
  fields: {
    agent_id: ref(agents, "Its id.").api("id"),
    agent_type: string("Its kind, such as `BGP dynamic routing agent`."),
    alive: bool("Whether it has reported lately."),
    availability_zone: string("Its availability zone."),
    binary: string("The program that it runs."),
    description: string("Its description."),
    host: string("The host that it runs on."),
    topic: string("Its topic on the message bus."),
    admin_state_up: bool("Whether it is given work.").computed(),
    resources_synced: bool("Whether its resources are known to Placement.").computed(),
    configurations: string("Its settings. A value that is no text is given as JSON.").map().computed(),
    created_at: string("When it first reported.").computed(),
    started_at: string("When it last started.").computed(),
    heartbeat_timestamp: string("When it last reported.").computed(),
  },
});
