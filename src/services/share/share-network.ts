import type { Cloud } from "../../cloud/cloud.ts";
import { exactlyOnce } from "../../cloud/recovery/exactly-once.ts";
import { without } from "../../kit/members.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { abridge, describeRow } from "../../kit/search.ts";
import { int, ref, string } from "../../schema/field.ts";
import { networks, subnets } from "../network/api.ts";
import { securityServices, shareNetworks, shares } from "./api.ts";
import { description, name, projectId, timeouts } from "./fields.ts";
import { shareNetworkUsage } from "./usage.ts";

async function servicesOf(cloud: Cloud, id: string): Promise<string[]> {
  return (await cloud.list(securityServices, { share_network_id: id })).map((service) => service.id);
}

async function changeServices(cloud: Cloud, id: string, verb: "add" | "remove", ids: readonly string[]): Promise<void> {
  for (const security_service_id of ids) {
    const body = { [`${verb}_security_service`]: { security_service_id } };
    await exactlyOnce(cloud, {
      send: () => cloud.call(shareNetworks, [id, "action"], { method: "POST", body }),
      tookEffect: async () => (await servicesOf(cloud, id)).includes(security_service_id) === (verb === "add"),
    });
  }
}

const services = part(shareNetworks, {
  fields: {
    security_service_ids: ref(securityServices, "Its security services, at most one of each type.").set(),
  },
  afterCreate: ({ cloud, id, want }) => changeServices(cloud, id, "add", want.security_service_ids),
  async update({ cloud, id, want }) {
    const held = await servicesOf(cloud, id);
    // Manila takes one service of a type, so the old one must go first.
    await changeServices(cloud, id, "remove", without(held, want.security_service_ids));
    await changeServices(cloud, id, "add", without(want.security_service_ids, held));
  },
  read: async ({ id }, { cloud }) => ({ security_service_ids: await servicesOf(cloud, id) }),
});

const ONCE_USED = "Manila fills it in with the first share.";

export const shareNetwork = restResource("openstack_sharedfilesystem_sharenetwork_v2", shareNetworks, {
  doc: "The network on which share servers export shares. Their ports come with the first share, and go shortly after the share network. While they exist, only its name and description can change.",
  usage: shareNetworkUsage,
  fields: {
    name,
    description,
    neutron_net_id: ref(networks, "The network.").required(),
    neutron_subnet_id: ref(subnets, "The subnet that share servers take their addresses from.").required(),
    project_id: projectId,
    network_type: string(`The network's type. ${ONCE_USED}`).computed(),
    segmentation_id: int(`The network's segment. ${ONCE_USED}`).computed().whenEmpty({ zero: "unset" }),
    cidr: string(`The subnet's range. ${ONCE_USED}`).computed(),
    ip_version: int(`The subnet's IP version. ${ONCE_USED}`).computed().whenEmpty({ zero: "unset" }),
  },
  timeouts,
  async blockers({ cloud, id }) {
    const users = (await cloud.list(shares, { share_network_id: id })).filter((each) => each.share_network_id === id);
    return abridge(users.map((each) => `share ${describeRow(each)}`));
  },
}).with(services);
