// A delete that a service carries out in the background is not repeated while it does. The repeat can race that work.
import { describe, expect, test } from "vitest";
import { SERVER, small } from "../services/compute/servers.ts";
import { traffic } from "../services/load-balancer/listeners.ts";
import { lan } from "../services/network/networking.ts";
import { shareConfig } from "../services/share/shares.ts";
import { driver } from "../support/driver.ts";

const VOLUME = "blockstorage_volume_v3";

const alone = (config) => async () => {
  const d = await driver();
  return { d, config: await config(d) };
};

const inLoadBalancer = (config) => async () => {
  const { d, configs } = await traffic();
  return { d, config: config(configs) };
};

describe.each([
  [SERVER, alone(() => small)],
  [VOLUME, alone(() => ({ size: 1 }))],
  ["blockstorage_snapshot_v3", alone(async (d) => ({ volume_id: (await d.create(VOLUME, { size: 1 })).id }))],
  ["sharedfilesystem_share_v2", alone(() => shareConfig())],
  ["lb_loadbalancer_v2", alone(async (d) => ({ vip_subnet_id: (await lan(d)).subnet_id }))],
  [
    "lb_pool_v2",
    inLoadBalancer(({ lb_listener_v2: { loadbalancer_id } }) => ({
      loadbalancer_id,
      protocol: "HTTP",
      lb_method: "ROUND_ROBIN",
    })),
  ],
  [
    "lb_member_v2",
    inLoadBalancer(({ lb_monitor_v2: { pool_id } }) => ({ pool_id, address: "10.0.0.50", protocol_port: 80 })),
  ],
  ...["listener", "monitor", "l7policy", "l7rule"].map((kind) => [
    `lb_${kind}_v2`,
    inLoadBalancer((configs) => configs[`lb_${kind}_v2`]),
  ]),
])("the delete of a %s", (type, start) => {
  test.each([
    ["once if its reply is lost", { loseReply: "reset" }, 1],
    ["again if it never arrived", { reset: true }, 2],
  ])("is sent %s", async (_, fault, sent) => {
    const { d, config } = await start();
    const it = await d.create(type, config);
    const stale = it.in(d);
    d.mark();
    d.inject({ method: "DELETE", times: 1, ...fault });
    await it.destroy();
    expect(d.writes().map(({ method }) => method)).toEqual(Array(sent).fill("DELETE"));
    await stale.refresh();
    expect(stale.state).toBeUndefined();
  });
});
