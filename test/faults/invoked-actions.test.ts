// Terraform's actions happen once, whichever of their requests fails, and take nothing of another party's for their own.
import { describe, expect, test } from "vitest";
import { actions } from "../../src/services/index.ts";
import {
  bare,
  cinder,
  glance,
  networkId,
  newVolume,
  nova,
  rootVolume,
  SERVER,
  showServer,
  small,
} from "../services/compute/servers.ts";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { encodeConfig } from "../support/driver/calls.ts";
import { driver, UNKNOWN } from "../support/driver.ts";
import type { Json } from "../support/http.ts";

const cloud = await testCloud();
const REBOOT = "compute_instance_reboot_v2";
const POWER = "compute_instance_power_v2";
const IMAGE = "compute_instance_snapshot_v2";
const SNAPSHOT = "blockstorage_volume_snapshot_v3";
const BACKUP = "blockstorage_volume_backup_v3";
const FAILOVER = "lb_loadbalancer_failover_v2";

const isOurs = ({ headers }) => headers["user-agent"] === "stackwright";
const isStart = (request) =>
  isOurs(request) && request.method !== "GET" && /(action|failover|snapshots|backups)$/.test(request.path);
const starts = (d) => d.requests().filter((request) => isStart(request) && request.accepted).length;
const newServer = async (d, config = small) => (await d.create(SERVER, config)).id;
const imagesNamed = async (name) => (await glance.get(`images?name=${name}`)).images;
const copiesOf = async (kind, volume_id) => (await cinder.get(`${kind}/detail?volume_id=${volume_id}`))[kind];

async function newLoadBalancer(d) {
  const { id } = await d.create("lb_loadbalancer_v2", { vip_network_id: networkId });
  // Tests do not wait for the clock's next second.
  d.sandbox.patch("loadbalancers", id, { updated_at: "2020-01-01T00:00:00" });
  return id;
}

const volumeCopy = (type, kind) => ({
  type,
  config: async () => ({ volume_id: await newVolume({ size: 1 }), description: "mine" }),
  made: ({ volume_id }) => copiesOf(kind, volume_id),
  expected: { status: "available", description: "mine" },
});
const serverImage = (server) => ({
  type: IMAGE,
  config: async (d) => ({ instance_id: await newServer(d, server), name: uniqueName() }),
  made: ({ name }) => imagesNamed(name),
  expected: { status: "active" },
});
const onVolume = { ...bare, block_device: [rootVolume] };

const CASES = {
  reboot: { type: REBOOT, lacksProof: true, config: async (d) => ({ instance_id: await newServer(d), type: "hard" }) },
  power: { type: POWER, config: async (d) => ({ instance_id: await newServer(d), power_state: "shutoff" }) },
  image: serverImage(small),
  "image of volumes": serverImage(onVolume),
  snapshot: volumeCopy(SNAPSHOT, "snapshots"),
  backup: volumeCopy(BACKUP, "backups"),
  failover: {
    type: FAILOVER,
    user: "admin",
    lacksProof: true,
    config: async (d) => ({ loadbalancer_id: await newLoadBalancer(d) }),
  },
};

const FAULTS = {
  "a reset": { reset: true },
  "a 429": { respond: { status: 429 } },
  "a gateway's 502": { respond: { status: 502 } },
  "a gateway's 503": { respond: { status: 503 } },
  "a lost reply": { loseReply: "reset" },
  "a 504 in place of the reply": { loseReply: 504 },
};

describe.each(Object.entries<Json>(CASES))("%s", (title, { type, user, lacksProof, config, made, expected }) => {
  async function play(fault?) {
    const d = await driver({ user });
    const values = await config(d);
    d.mark();
    const remove = fault && d.inject(fault);
    const report = await d.action(type, values);
    remove?.();
    return { d, values, ...report };
  }

  async function expectOnce({ d, values, errors }, label = "") {
    expect([errors, starts(d)], label).toEqual([[], 1]);
    if (!made) return;
    const objects = await made(values);
    expect(objects, label).toMatchObject([expected]);
    expect(JSON.stringify(objects), label).not.toContain("stackwright-");
  }

  test("happens once, whichever request fails", async () => {
    const plain = await play();
    await expectOnce(plain);
    expect([plain.warnings, plain.progress.length > 1]).toEqual([[], true]);
    const kindOf = ({ method, path }) => `${method} ${path.replace(/[0-9a-f-]{32,}/g, "")}`;
    const kinds = new Map(
      plain.d
        .requests()
        .filter(isOurs)
        .map((request) => [kindOf(request), request]),
    );
    for (const [kind, request] of kinds) {
      // Every fault that may pass is the same to a read.
      for (const [name, fault] of Object.entries(FAULTS).slice(request.method === "GET" ? -1 : 0)) {
        const run = await play({ ...fault, times: 1, when: (each) => isOurs(each) && kindOf(each) === kind });
        const label = `${name} at ${kind}`;
        if (lacksProof && isStart(request) && "loseReply" in fault)
          expect([run.errors, starts(run.d)], label).toEqual([[expect.stringContaining("was not repeated")], 1]);
        else await expectOnce(run, label);
      }
    }
  });

  // Nova makes the image of volumes before it replies, so it cannot give that up.
  test.skipIf(title === "image of volumes")("is made again when it is given up, but only once", async () => {
    await expectOnce(await play({ when: isStart, drop: true, times: 1 }));
    const { d, errors } = await play({ when: isStart, drop: true });
    expect(errors, title).toEqual([expect.stringMatching(/twice|could not be brought/)]);
    expect(d.requests().filter(isStart)).toHaveLength(2);
  });
});

describe("when our request is lost while another party acts", () => {
  const rival = (d, before) => d.inject({ when: isStart, times: 1, reset: true, before });
  const reboot = (client, id) => client.post(`servers/${id}/action`, { reboot: { type: "SOFT" } });

  test("another user's reboot is not ours", async () => {
    const d = await driver();
    const instance_id = await newServer(d);
    rival(d, () => reboot(cloud.http("compute", "admin"), instance_id));
    expect([(await d.action(REBOOT, { instance_id })).errors, starts(d)]).toEqual([[], 1]);
  });

  test("the same user's reboot is neither taken nor repeated, and an earlier one does not count", async () => {
    const d = await driver();
    const instance_id = await newServer(d);
    rival(d, () => reboot(nova, instance_id));
    const { errors } = await d.action(REBOOT, { instance_id });
    expect([errors, starts(d)]).toEqual([[expect.stringMatching(/event show \S+ req-.*Nothing proves/s)], 0]);
    rival(d, () => {});
    expect([(await d.action(REBOOT, { instance_id })).errors, starts(d)]).toEqual([[], 1]);
  });

  test("a reboot is not repeated if the events are hidden", async () => {
    const d = await driver();
    const instance_id = await newServer(d);
    d.inject({
      path: /os-instance-actions$/,
      respond: { status: 403, body: { forbidden: { code: 403, message: "No." } } },
    });
    expect(await d.action(REBOOT, { instance_id })).toMatchObject({
      errors: [],
      warnings: [expect.stringContaining("no event")],
    });
    rival(d, () => {});
    expect([(await d.action(REBOOT, { instance_id })).errors, starts(d)]).toEqual([
      [expect.stringContaining("may not read")],
      1,
    ]);
  });

  test.each([
    [SNAPSHOT, "snapshot"],
    [BACKUP, "backup"],
  ])("a look-alike is not the result of %s", async (type, kind) => {
    const d = await driver();
    const config = { volume_id: await newVolume({ size: 1 }), name: "same" };
    let theirs = "";
    rival(d, async () => {
      theirs = (await cinder.post(`${kind}s`, { [kind]: config }))[kind].id;
    });
    const { errors, progress } = await d.action(type, config);
    expect([errors, (await copiesOf(`${kind}s`, config.volume_id)).length]).toEqual([[], 2]);
    expect(progress.join()).not.toContain(theirs);
  });

  test.each([
    ["is not ours", small, [], 2],
    ["stops a repeat that could double volume snapshots", onVolume, [expect.stringContaining("was not repeated")], 1],
  ])("a look-alike image %s", async (_, server, errors, count) => {
    const d = await driver();
    const [instance_id, name] = [await newServer(d, server as Json), uniqueName()];
    rival(d, () =>
      nova.post(
        `servers/${instance_id}/action`,
        { createImage: { name } },
        { "openstack-api-version": "compute 2.45" },
      ),
    );
    expect((await d.action(IMAGE, { instance_id, name })).errors).toEqual(errors);
    expect(await imagesNamed(name)).toHaveLength(count);
  });

  test("a change to the load balancer is not taken for our failover", async () => {
    const d = await driver({ user: "admin" });
    const loadbalancer_id = await newLoadBalancer(d);
    rival(d, () =>
      cloud
        .http("load-balancer", "admin")
        .put(`lbaas/loadbalancers/${loadbalancer_id}`, { loadbalancer: { name: "x" } }),
    );
    const { errors } = await d.action(FAILOVER, { loadbalancer_id });
    expect([errors, starts(d)]).toEqual([[expect.stringMatching(/has since changed.*Nothing proves/s)], 0]);
  });
});

describe("failures", () => {
  test("a backup that ends in error is named, loses its token and is not made again", async () => {
    const d = await driver();
    const volume_id = await newVolume({ size: 1 });
    d.inject({
      when: isStart,
      after: (_, reply: Json) => d.sandbox.patch("backups", reply.backup.id, { status: "error" }),
    });
    const { errors } = await d.action(BACKUP, { volume_id });
    const made = await copiesOf("backups", volume_id);
    expect(made).toMatchObject([{ description: null }]);
    expect(errors).toEqual([expect.stringContaining(`${made[0].id} is in status error`)]);
  });

  test("an image whose volume snapshot fails is no success", async () => {
    const d = await driver();
    const config = { instance_id: await newServer(d, onVolume as Json), name: uniqueName() };
    const after = async () => {
      const [{ snapshot_id }] = JSON.parse((await imagesNamed(config.name))[0].block_device_mapping);
      d.sandbox.patch("snapshots", snapshot_id, { status: "error" });
    };
    d.inject({ when: isStart, after });
    expect((await d.action(IMAGE, config)).errors).toEqual([expect.stringMatching(/snapshot \S+ is in status error/)]);
  });

  test("a busy volume is waited for, and an attached one needs force", async () => {
    const d = await driver();
    const volume_id = await newVolume({ size: 1 });
    d.sandbox.patch("volumes", volume_id, { status: "backing-up" });
    d.inject({ when: isStart, times: 1, after: () => d.sandbox.patch("volumes", volume_id, { status: "in-use" }) });
    expect((await d.action(SNAPSHOT, { volume_id })).errors).toEqual([expect.stringContaining("in-use")]);
    expect((await d.action(SNAPSHOT, { volume_id, force: true })).errors).toEqual([]);
  });

  test("a soft reboot does not start a stopped server, and a failover repairs an error", async () => {
    const d = await driver({ user: "admin" });
    const instance_id = await newServer(await driver(), { ...small, power_state: "shutoff" } as Json);
    expect((await d.action(REBOOT, { instance_id })).errors).toEqual([expect.stringContaining("vm_state stopped")]);
    expect((await showServer(instance_id)).status).toBe("SHUTOFF");
    const loadbalancer_id = await newLoadBalancer(d);
    d.sandbox.patch("loadbalancers", loadbalancer_id, { provisioning_status: "ERROR" });
    expect((await d.action(FAILOVER, { loadbalancer_id })).errors).toEqual([]);
  });

  test("the timeout and an interrupt end the wait", async () => {
    const d = await driver();
    const instance_id = await newServer(d);
    d.inject({ when: isStart, after: () => d.sandbox.patch("servers", instance_id, { task_state: "reboot_started" }) });
    expect((await d.action(REBOOT, { instance_id, timeout: "500ms" })).errors).toEqual([
      expect.stringContaining("Timed out"),
    ]);
    d.inject({ when: isStart, before: () => d.stop() });
    expect((await d.action(REBOOT, { instance_id })).errors).toEqual([expect.stringContaining("Interrupted")]);
  });

  test("bad arguments write nothing, and an unknown one passes the plan", async () => {
    const d = await driver();
    for (const [config, problem] of [
      [{ instance_id: "a", type: "warm" }, "must be one of"],
      [{ instance_id: "a", timeout: "soon" }, "must be a duration"],
      [{ instance_id: "" }, "must not be empty"],
      [{ instance_id: "a/b" }, "There is no server"],
    ] as const) {
      expect((await d.action(REBOOT, config)).errors).toEqual([expect.stringContaining(problem)]);
    }
    const actionType = `openstack_${REBOOT}`;
    const config = encodeConfig((actions.get(actionType) as Json).fields, { instance_id: UNKNOWN, type: UNKNOWN });
    expect([(await d.provider.planAction({ actionType, config })).diagnostics, d.writes()]).toEqual([[], []]);
  });
});
