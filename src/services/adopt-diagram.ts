// Decides what the picture shows. Whatever a limit leaves out is counted in the picture.
import { groupBy } from "../group-by.ts";
import type { Box, Card, Edge, Line } from "../schema/diagram.ts";
import type { Balancer, Host, Network, Router, Topology, Vpn } from "./adopt-topology.ts";

/** This limit holds separately for networks, routers, VPNs, load balancers and groups of servers. */
const MOST_BOXES = 20;
const MOST_SERVERS_IN_BOX = 24;
const MOST_EDGES = 120;
const MOST_LINES = 6;

const distinct = (texts: string[]): string[] => [...new Set(texts)].filter(Boolean);
const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
const plain = (texts: string[]): Line[] => distinct(texts).map((text) => ({ text }));
const networksOf = (host: Host): string[] => distinct(host.connections.map(({ network }) => network)).sort();

function capped<T>(items: T[], linesOf: (item: T) => Line[], noun = ""): Line[] {
  const rest = items.length - MOST_LINES;
  const shown = items.slice(0, MOST_LINES).flatMap(linesOf);
  return rest > 0 ? [...shown, { text: `and ${rest} more ${noun}`.trim(), style: "faint" }] : shown;
}

const few = (lines: Line[]): Line[] => capped(lines, (line) => [line]);

function hostCard({ name, connections, floatingIps, volumes }: Host): Card {
  const floating = floatingIps.map((address): Line => ({ text: `floating ${address}`, style: "floating" }));
  const addresses = connections.map(({ address, tag }) => (tag ? `trunk ${tag} ${address}`.trim() : address));
  const disks = volumes.map((volume): Line => ({ text: `volume ${volume}`, style: "faint" }));
  return { name, lines: [...few(plain(addresses)), ...few(floating), ...few(disks)] };
}

function networkBox({ id, name, external, cidrs }: Network): Box {
  const cards = [{ name, lines: few(plain(cidrs)) }];
  return { id, colour: external ? "orange" : "blue", caption: external ? "external network" : "network", cards };
}

function routerBox({ id, name, addresses }: Router): Box {
  return { id, colour: "grey", caption: "router", cards: [{ name, lines: few(plain(addresses)) }] };
}

function vpnBox({ id, name, peers }: Vpn): Box {
  return {
    id,
    colour: "orange",
    caption: "VPN",
    cards: [{ name, lines: few(plain(peers.map((peer) => `→ ${peer}`))) }],
  };
}

function spareVolumesBox(volumes: string[]): Box[] {
  const cards = [{ name: "Not attached", lines: few(volumes.map((text) => ({ text }))) }];
  return volumes.length > 0
    ? [{ id: "volumes", colour: "grey", caption: counted(volumes.length, "volume"), cards }]
    : [];
}

function balancerBox(balancer: Balancer): Box {
  const { name, lines } = hostCard(balancer);
  const listeners = capped(
    balancer.listeners,
    (listener) => [
      { text: listener.name, style: "heading" },
      ...few(listener.members.map(({ endpoint }) => ({ text: `→ ${endpoint}` }))),
    ],
    "listeners",
  );
  const cards = [{ name, lines: [...lines, ...listeners] }];
  return { id: balancer.id, colour: "purple", caption: "load balancer", cards };
}

function serversBox(id: string, servers: Host[]): Box {
  // Servers that can be reached from outside are the last to be left out.
  const shown = servers
    .toSorted((a, b) => Math.sign(b.floatingIps.length) - Math.sign(a.floatingIps.length))
    .slice(0, MOST_SERVERS_IN_BOX);
  const rest = servers.length - shown.length;
  const caption = rest > 0 ? `${shown.length} servers and ${rest} more` : counted(servers.length, "server");
  return { id, colour: "green", caption: servers.length === 1 ? "server" : caption, cards: shown.map(hostCard) };
}

/** Servers with the same edges share a box, so that a hundred workers need one line to their network. Largest first. */
function serverGroups({ servers, balancers }: Topology): { id: string; servers: Host[]; edges: Edge[] }[] {
  const memberships = balancers.flatMap(({ id, listeners }) =>
    listeners.flatMap(({ members }) => members.flatMap(({ server }) => (server ? { id, server: server.id } : []))),
  );
  const fronts = groupBy(memberships, ({ server }) => server);
  const frontsOf = (server: Host): string[] => distinct(fronts.get(server.id)?.map(({ id }) => id) ?? []);
  return [...groupBy(servers, (server) => JSON.stringify([networksOf(server), frontsOf(server)]))]
    .map(([id, group]) => ({
      id,
      servers: group,
      edges: group
        .slice(0, 1)
        .flatMap((server) => [
          ...networksOf(server).map((from) => ({ from, to: id })),
          ...frontsOf(server).map((from) => ({ from, to: id, traffic: true })),
        ]),
    }))
    .sort((a, b) => b.servers.length - a.servers.length);
}

/** External networks always come before their routers, so the edges form no cycle and all run one way. */
function routerEdges({ id, gateway, networks }: Router, external: Set<string>): Edge[] {
  return distinct([gateway, ...networks]).map((network) =>
    external.has(network) ? { from: network, to: id } : { from: id, to: network },
  );
}

export function diagramOf(topology: Topology): { boxes: Box[]; edges: Edge[]; notes: string[] } {
  const { networks, routers, vpns, balancers, servers } = topology;
  const groups = serverGroups(topology);
  const outside = new Set(networks.flatMap(({ id, external }) => (external ? id : [])));
  const allEdges = [
    ...routers.flatMap((router) => routerEdges(router, outside)),
    ...balancers.flatMap((balancer) => networksOf(balancer).map((from) => ({ from, to: balancer.id }))),
    ...vpns.map(({ id, router }) => ({ from: router, to: id })),
    ...groups.flatMap(({ edges }) => edges),
  ];

  // Neighbours of the boxes chosen so far come first, so that the picture of a large project stays connected.
  const drawn = new Set<string>();
  const choose = <T extends { id: string }>(items: T[], first: (item: T) => boolean = () => false): T[] => {
    const near = new Set(allEdges.flatMap(({ from, to }) => (drawn.has(to) ? from : drawn.has(from) ? to : [])));
    const rank = (item: T): number => (first(item) ? 2 : Number(near.has(item.id)));
    const chosen = items.toSorted((a, b) => rank(b) - rank(a)).slice(0, MOST_BOXES);
    for (const { id } of chosen) drawn.add(id);
    return chosen;
  };
  const shownGroups = choose(groups);
  const boxes = [
    ...shownGroups.map((group) => serversBox(group.id, group.servers)),
    ...choose(networks, ({ external }) => external).map(networkBox),
    ...choose(routers).map(routerBox),
    ...choose(vpns).map(vpnBox),
    ...choose(balancers).map(balancerBox),
    ...spareVolumesBox(topology.spareVolumes),
  ];
  const edges = allEdges.filter(({ from, to }) => drawn.has(from) && drawn.has(to));

  const beyond: [number, string][] = [
    [networks.length - MOST_BOXES, "more network"],
    [routers.length - MOST_BOXES, "more router"],
    [vpns.length - MOST_BOXES, "more VPN"],
    [balancers.length - MOST_BOXES, "more load balancer"],
    [servers.length - shownGroups.flatMap((group) => group.servers).length, "more server"],
    [edges.length - MOST_EDGES, "more link"],
  ];
  const notes = beyond.flatMap(([count, noun]) => (count > 0 ? `and ${counted(count, noun)}, not drawn` : []));
  if (boxes.length === 0) notes.push("No networks, routers, servers or load balancers.");
  return { boxes, edges: edges.slice(0, MOST_EDGES), notes };
}
