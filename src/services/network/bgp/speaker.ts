import * as v from "valibot";
import type { Cloud } from "../../../cloud/cloud.ts";
import { unlessHidden } from "../../../cloud/errors.ts";
import { exactlyOnce } from "../../../cloud/recovery/exactly-once.ts";
import { parseReply } from "../../../cloud/rest/collection.ts";
import { maybeText } from "../../../cloud/rest/shapes.ts";
import { lookup } from "../../../kit/lookup.ts";
import { claiming, intersect, without } from "../../../kit/members.ts";
import { part } from "../../../kit/part.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import { block, bool, int, ref, string } from "../../../schema/field.ts";
import { agents } from "../agent.ts";
import { extension, networks } from "../api.ts";
import { name, tenantId } from "../common.ts";
import { bgpPeers, bgpSpeakers } from "./api.ts";
import { autonomousSystem } from "./peer.ts";

/** A set of a speaker whose members are added and removed one by one. */
interface Members {
  present(cloud: Cloud, speaker: string): Promise<readonly string[]>;
  send(cloud: Cloud, speaker: string, member: string, verb: "add" | "remove"): Promise<unknown>;
}

function byAction(key: "networks" | "peers", noun: string, idKey: string): Members {
  return {
    present: async (cloud, speaker) => (await cloud.show(bgpSpeakers, speaker))[key],
    send: (cloud, speaker, member, verb) =>
      cloud.call(bgpSpeakers, [speaker, `${verb}_${noun}`], {
        method: "PUT",
        body: { [idKey]: member },
        repeatable: false,
      }),
  };
}

const gatewayNetworks = byAction("networks", "gateway_network", "network_id");
const peers = byAction("peers", "bgp_peer", "bgp_peer_id");

const hostingAgents: Members = {
  async present(cloud, speaker) {
    const hosting = { ...agents, path: [...bgpSpeakers.path, speaker, "bgp-dragents"] };
    return (await cloud.list(hosting)).map(({ id }) => id);
  },
  send: (cloud, speaker, agent, verb) =>
    verb === "add"
      ? cloud.call(agents, [agent, "bgp-drinstances"], { method: "POST", body: { bgp_speaker_id: speaker } })
      : cloud.call(agents, [agent, "bgp-drinstances", speaker], { method: "DELETE", repeatable: false }),
};

async function change(cloud: Cloud, id: string, members: Members, from: string[], to: string[]): Promise<void> {
  if (without(from, to).length + without(to, from).length === 0) return;
  const present = await members.present(cloud, id);
  const steps = [
    ...intersect(without(from, to), present).map((member) => ["remove", member] as const),
    ...without(to, present).map((member) => ["add", member] as const),
  ];
  for (const [verb, member] of steps) {
    const write = (): Promise<unknown> =>
      exactlyOnce(cloud, {
        send: () => members.send(cloud, id, member, verb),
        tookEffect: async () => (await members.present(cloud, id)).includes(member) === (verb === "add"),
      });
    // An agent or a network may still be with a speaker that this run deletes.
    await (verb === "add" ? cloud.retryConflict(write) : write());
  }
}

const routeList = v.object({ advertised_routes: v.array(v.object({ destination: maybeText, next_hop: maybeText })) });

const announcements = part(bgpSpeakers, {
  fields: {
    networks: ref(networks, "The external networks whose routes it announces.").set(),
    peers: ref(bgpPeers, "The peers that it announces them to.").set(),
    advertised_routes: block("The routes that it announces.", {
      destination: string("The CIDR.").computed(),
      next_hop: string("The address of the router for it.").computed(),
    })
      .list()
      .unordered()
      .computed()
      .follows("networks", "advertise_floating_ip_host_routes", "advertise_tenant_networks"),
  },
  async afterCreate({ cloud, id, want }) {
    await change(cloud, id, gatewayNetworks, [], want.networks);
    await change(cloud, id, peers, [], want.peers);
  },
  async update({ cloud, id, want, prior }) {
    await change(cloud, id, gatewayNetworks, prior.networks, want.networks);
    await change(cloud, id, peers, prior.peers, want.peers);
  },
  async read({ id, networks, peers }, { cloud }) {
    const { body } = await cloud.call(bgpSpeakers, [id, "get_advertised_routes"]);
    return { networks, peers, ...parseReply(routeList, body, "a BGP speaker's routes") };
  },
});

const hosting = part(bgpSpeakers, {
  fields: {
    dragents: ref(agents, "Agents that must run it. Those that Neutron has picked by itself are left alone.").set(),
  },
  afterCreate: ({ cloud, id, want }) => change(cloud, id, hostingAgents, [], want.dragents),
  update: ({ cloud, id, want, prior, record }) =>
    claiming(
      (dragents) => record({ dragents }),
      { both: [...new Set([...prior.dragents, ...want.dragents])], wanted: want.dragents },
      () => change(cloud, id, hostingAgents, prior.dragents, want.dragents),
    ),
  read: async ({ id }, { cloud, known }) => ({
    dragents: known.dragents.length > 0 ? intersect(known.dragents, await hostingAgents.present(cloud, id)) : [],
  }),
});

export const bgpSpeaker = restResource("openstack_networking_bgp_speaker_v2", bgpSpeakers, {
  doc: "Announces the routes to project networks and floating IPs by BGP. It needs admin.",
  needs: extension("bgp"),
  fields: {
    name,
    tenant_id: tenantId,
    ip_version: int("The IP version of its routes.").oneOf(4, 6).default(4).forceNew(),
    local_as: autonomousSystem("Its autonomous system."),
    advertise_floating_ip_host_routes: bool("Whether it announces a route to each floating IP.").auto(),
    advertise_tenant_networks: bool("Whether it announces the routes to project networks.").auto(),
  },
  timeouts: { delete: "10m" },
})
  .with(announcements)
  .with(hosting);

export const bgpSpeakerLookup = lookup(bgpSpeaker, {
  doc: "Finds one BGP speaker.",
  filters: ["name"],
  outputs: [
    "tenant_id",
    "ip_version",
    "local_as",
    "advertise_floating_ip_host_routes",
    "advertise_tenant_networks",
    "networks",
    "peers",
    "advertised_routes",
  ],
  fields: {
    speaker_id: ref(bgpSpeakers, "Its id.").api("id"),
    dragents: ref(agents, "The agents that run it.").set().computed(),
  },
  read: async ({ id }, { cloud }) => ({ dragents: await unlessHidden(hostingAgents.present(cloud, id)) }),
});
