import { expect, test } from "vitest";
import { diagramOf } from "../../services/adopt-diagram.ts";
import { topologyOf } from "../../services/adopt-topology.ts";
import { drawTopology } from "./index.ts";
import { layOut } from "./layout.ts";

const object = (type, id, state = {}) => ({
  type: `openstack_${type}_v2`,
  label: id,
  state: { id, ...state },
});
const server = (id, uuid, fixed_ip_v4) => object("compute_instance", id, { network: [{ uuid, fixed_ip_v4 }] });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();
const network = (id) => [
  object("networking_network", id),
  object("networking_subnet", `${id}-v4`, { network_id: id, cidr: "10.0.0.0/16" }),
  object("networking_router", `${id}-gw`, { external_network_id: "public" }),
  object("networking_router_interface", `${id}-if`, { router_id: `${id}-gw`, subnet_id: `${id}-v4` }),
];

test("trunks, VPNs and volumes are drawn", () => {
  const volume = (id, attachment) => ({
    ...object("", id, { size: 5, attachment }),
    type: "openstack_blockstorage_volume_v3",
  });
  const { boxes, edges } = diagramOf(
    topologyOf([
      ...network("front"),
      ...network("back"),
      object("networking_port", "parent", { network_id: "front" }),
      object("networking_port", "tagged", { network_id: "back", all_fixed_ips: ["10.0.0.7"] }),
      object("networking_trunk", "trunk", {
        port_id: "parent",
        sub_port: [{ port_id: "tagged", segmentation_type: "vlan", segmentation_id: 101 }],
      }),
      object("compute_instance", "host", { network: [{ port: "parent" }] }),
      volume("data", [{ instance_id: "host" }]),
      volume("spare", []),
      object("vpnaas_service", "vpn", { router_id: "front-gw" }),
      object("vpnaas_site_connection", "office", { vpnservice_id: "vpn", peer_address: "198.51.100.7" }),
    ]),
  );
  const lines = (caption) => boxes.find((box) => box.caption === caption).cards[0].lines.map(({ text }) => text);
  expect(lines("server")).toEqual(["trunk vlan 101 10.0.0.7", "volume data, 5 GB"]);
  expect([lines("VPN"), lines("1 volume")]).toEqual([["→ 198.51.100.7"], ["spare, 5 GB"]]);
  expect(edges).toEqual(
    expect.arrayContaining([
      { from: "front-gw", to: "vpn" },
      { from: "back", to: boxes[0].id },
    ]),
  );
});

const cluster = [
  object("networking_network", "public", { external: true }),
  ...network("nodes"),
  server("bastion", "nodes", "10.0.0.5"),
  object("networking_floatingip", "ssh", { address: "192.0.2.5", port_id: "made-by-nova", fixed_ip: "10.0.0.5" }),
  ...times(3, (n) => [
    object("networking_port", `port-${n}`, { network_id: "nodes", all_fixed_ips: [`10.0.0.1${n}`] }),
    object("compute_instance", `master-${n}`, { network: [{ port: `port-${n}` }] }),
    object("lb_member", `member-${n}`, { pool_id: "pool", address: `10.0.0.1${n}`, protocol_port: 6443 }),
  ]),
  object("lb_loadbalancer", "api", { vip_subnet_id: "nodes-v4", vip_address: "10.0.0.9", vip_port_id: "vip" }),
  object("lb_listener", "https", { loadbalancer_id: "api", protocol: "TCP", protocol_port: 443 }),
  object("lb_pool", "pool", { listener_id: "https" }),
  object("networking_floatingip", "api-ip", { address: "192.0.2.9", port_id: "vip" }),
];
const large = [
  ...cluster,
  ...times(500, (n) => server(`worker-${n}`, "nodes", `10.0.${1 + (n >> 8)}.${n & 255}`)),
  ...times(40, (n) => [...network(`team-${n}`), server(`app-${n}`, `team-${n}`, "10.0.9.1")]),
];

function described(objects) {
  const { boxes, edges } = diagramOf(topologyOf(objects));
  const names = new Map(boxes.map(({ id, cards }) => [id, cards.map(({ name }) => name).join("+")]));
  const cards = boxes.flatMap((box) => box.cards).map(({ name, lines }) => [name, lines.map(({ text }) => text)]);
  return {
    cards: Object.fromEntries(cards),
    edges: edges.map(({ from, to, traffic }) => `${names.get(from)} ${traffic ? "→" : "-"} ${names.get(to)}`),
  };
}

test("a cluster shows its addresses, members and edges", () => {
  const { cards, edges } = described(cluster);
  expect(cards).toMatchObject({
    nodes: ["10.0.0.0/16"],
    bastion: ["10.0.0.5", "floating 192.0.2.5"],
    "master-1": ["10.0.0.11"],
    api: ["10.0.0.9", "floating 192.0.2.9", "TCP 443", ...times(3, (n) => `→ master-${n}:6443`)],
  });
  expect(edges).toEqual([
    "public - nodes-gw",
    "nodes-gw - nodes",
    "nodes - api",
    "nodes - master-0+master-1+master-2",
    "api → master-0+master-1+master-2",
    "nodes - bastion",
  ]);
});

test("the same address on another network is not taken for a member or given a floating IP", () => {
  const twins = [...network("other"), server("a", "other", "10.0.0.10"), server("b", "other", "10.0.0.5")];
  const { cards } = described([...cluster, ...twins]);
  expect(cards.api).toContain("→ master-0:6443");
  expect(cards.b).toEqual(["10.0.0.5"]);
});

test("the order of the objects does not change the picture", async () => {
  expect(await drawTopology(cluster.toReversed())).toBe(await drawTopology(cluster));
});

test("an empty project says so", async () => {
  expect(await drawTopology([])).toContain(">No networks, routers, servers or load balancers.<");
});

test("names stay text", async () => {
  const names = ['<script a="b">&\0\n\ud800\uffff\u202e', `${"x".repeat(250)}-7`];
  const svg = await drawTopology(names.map((name, n) => object("networking_network", `net-${n}`, { name })));
  expect(svg).toContain(`>&#60;script a=&#34;b&#34;&#62;&#38;\ufffd \ufffd\ufffd\ufffd</text>`);
  expect(svg).not.toContain("<script");
  expect(svg).toMatch(/>x{23}…x{21}-7<\/text>/);
  expect(svg).toContain(`<title>${names[1]}</title>`);
});

test("a large project fits a page's width, with no overlap, and counts what is left out", async () => {
  const { boxes, edges, notes } = diagramOf(topologyOf(large));
  expect(boxes.map(({ caption }) => caption)).toContain("24 servers and 477 more");
  expect(notes).toEqual(["22 more networks", "21 more routers", "22 more servers"].map((n) => `and ${n}, not drawn`));
  const layout = await layOut(boxes, edges);
  expect(layout.width).toBeLessThan(1800);
  const covers = (a, b) => a.x < b.x + b.width && a.y < b.y + b.height;
  expect(layout.boxes.filter((a) => layout.boxes.some((b) => a !== b && covers(a, b) && covers(b, a)))).toEqual([]);
  expect(layout.across).toBe(true);
  const lanes = layout.edges.flatMap(({ start, bends, end }) => {
    const stops = [start, ...bends.flat(), end];
    return stops.slice(1).map((to, n) => ({
      x: Math.min(stops[n].y, to.y) + 1,
      y: Math.min(stops[n].x, to.x),
      width: Math.abs(to.y - stops[n].y) - 2,
      height: Math.abs(to.x - stops[n].x),
    }));
  });
  expect(lanes.filter((lane) => layout.boxes.some((box) => covers(lane, box) && covers(box, lane)))).toEqual([]);
});

test("edges are capped where everything is connected to everything", async () => {
  const plugs = (n) => times(20, (k) => (k === n ? [] : { uuid: `net-${k}` }));
  const mesh = times(20, (n) => [
    object("networking_network", `net-${n}`),
    object("compute_instance", `vm-${n}`, { network: plugs(n) }),
  ]);
  expect(await drawTopology(mesh)).toContain("and 260 more links, not drawn");
});
