import { expect, test } from "vitest";
import { uniqueName } from "../../support/cloud.ts";
import { driver } from "../../support/driver.ts";
import type { Json } from "../../support/http.ts";
import { cloud } from "../network/networking.ts";
import { actions, newFlavor, nova, SERVER, showServer, small } from "./servers.ts";

const ONE_SERVER = { service: "compute", method: "GET", path: /servers\/[\w-]{36}$/ };
const isAction = (name) => (request) => name in (request.body ?? {});

test("a deleted flavor plans nothing, and a later change resizes", async () => {
  const d = await driver();
  const config = { ...small, flavor_id: null, flavor_name: uniqueName() };
  const id = await newFlavor(config.flavor_name);
  const server = await d.create(SERVER, config);
  await cloud.http("compute", "admin").delete(`flavors/${id}`);
  await server.settles(config);
  const blanked = (await driver()).open(SERVER, { ...server.state, flavor_id: "", flavor_name: "" });
  await blanked.settles(config);
  await blanked.updates({ ...config, flavor_name: "m1.small" });
  expect((await showServer(server.id)).flavor.id).toBe("2");
  await blanked.settles({ ...small, flavor_id: "2" });
});

test.each(["active", "shutoff", "paused", "shelved_offloaded"])(
  "a server is created and resized while %s",
  async (power_state) => {
    const server = await (await driver()).create(SERVER, { ...small, power_state });
    expect((await showServer(server.id)).status).toBe(power_state.toUpperCase());
    await server.updates({ ...small, power_state, flavor_id: "2", metadata: { a: "1" } });
    expect(await showServer(server.id)).toMatchObject({ status: power_state.toUpperCase(), flavor: { id: "2" } });
    await server.destroy();
  },
);

test("any power state leads to any other", async () => {
  const server = await (await driver()).create(SERVER, small);
  for (const power_state of [
    "paused",
    "SHUTOFF",
    "shelved_offloaded",
    "paused",
    "shelved_offloaded",
    "shutoff",
    "paused",
    "active",
  ]) {
    await server.updates({ ...small, power_state });
    expect((await showServer(server.id)).status).toBe(power_state.toUpperCase());
  }
});

test.each([false, true])(
  "a cloud that confirms resizes itself needs no option (%s)",
  async (ignore_resize_confirmation) => {
    const d = await driver();
    const config = { ...small, vendor_options: [{ ignore_resize_confirmation }] };
    const server = await d.create(SERVER, config);
    d.inject({
      ...ONE_SERVER,
      rewrite(reply: Json) {
        if (reply.server.status !== "VERIFY_RESIZE") return;
        d.sandbox.patch("servers", server.id, { status: "ACTIVE" });
        if (!ignore_resize_confirmation) reply.server.status = "ACTIVE";
      },
    });
    await server.updates({ ...config, flavor_id: "2" });
    expect(actions(d)).toEqual(["resize"]);
  },
);

test("a confirmation that comes second is no error", async () => {
  const d = await driver();
  const server = await d.create(SERVER, small);
  d.inject({
    when: isAction("confirmResize"),
    before: () => d.sandbox.patch("servers", server.id, { status: "ACTIVE" }),
  });
  await server.updates({ ...small, flavor_id: "2" });
  expect(server.state.flavor_name).toBe("m1.small");
});

test("a resize that Nova drops is an error, and leaves the old flavor in the state", async () => {
  const d = await driver();
  const server = await d.create(SERVER, small);
  d.inject({ when: isAction("resize"), respond: { status: 202 } });
  const { errors } = await server.tryApply({ ...small, flavor_id: null, flavor_name: "m1.small" });
  expect(errors.join()).toMatch(/did not resize/);
  expect(server.state).toMatchObject({ flavor_id: "1", flavor_name: "m1.tiny" });
});

test.each("RESCUE SUSPENDED REBOOT HARD_REBOOT VERIFY_RESIZE MIGRATING ERROR UNKNOWN BUILD".split(" "))(
  "a server in %s is left as it is, and can be destroyed",
  async (status) => {
    const d = await driver();
    const config = { ...small, stop_before_destroy: true };
    const server = await d.create(SERVER, config);
    d.sandbox.patch("servers", server.id, { status });
    await server.settles(config);
    expect(server.state.power_state).toBe(status.toLowerCase());
    await server.updates({ ...config, name: "renamed" });
    await server.destroy();
    expect(actions(d)).toEqual([]);
  },
);

test.each(["ERROR", "PAUSED", "SHELVED_OFFLOADED"])("destroy waits for a server that stays %s", async (status) => {
  const d = await driver();
  const server = await d.create(SERVER, small);
  const [{ id }, last] = [server, await showServer(server.id)];
  d.inject({ ...ONE_SERVER, times: 3, respond: { status: 200, body: { server: { ...last, status } } } });
  expect((await server.tryDestroy({ refresh: false })).errors).toEqual([]);
  expect(d.requests().at(-1)?.status).toBe(404);
  expect(await nova.find(`servers/${id}`)).toBeUndefined();
});

test("a soft-deleted server is gone", async () => {
  const d = await driver();
  const server = await d.create(SERVER, small);
  d.inject({ ...ONE_SERVER, rewrite: (reply: Json) => ({ server: { ...reply.server, status: "SOFT_DELETED" } }) });
  expect((await server.plan(small)).action).toBe("create");
});

test("a server can be stopped first and deleted by force", async () => {
  const d = await driver();
  await (await d.create(SERVER, { ...small, stop_before_destroy: true, force_delete: true })).destroy();
  expect(actions(d)).toEqual(["os-stop", "forceDelete"]);
});

test("a server in ERROR is kept as tainted, with Nova's fault", async () => {
  const d = await driver();
  const fault = { message: "No valid host was found." };
  d.inject({
    ...ONE_SERVER,
    rewrite: (reply: Json) => reply.server && { server: { ...reply.server, status: "ERROR", fault } },
  });
  const server = d.resource(SERVER);
  const { errors } = await server.tryApply(small);
  expect(errors.join()).toMatch(new RegExp(`${server.id}.*No valid host.*request req-`));
  expect(server.tainted).toBe(true);
  expect((await server.refresh()).warnings.join()).toContain("No valid host");
  await server.destroy();
});

test.each(["times out", "fails", "is interrupted"])("the id is kept when the wait %s", async (trouble) => {
  const d = await driver();
  const building = (reply) => ({ server: { ...reply.server, status: "BUILD" } });
  const faults = {
    "times out": { rewrite: building },
    fails: { respond: { status: 500 } },
    "is interrupted": { rewrite: building, after: () => d.stop() },
  };
  const remove = d.inject({ ...ONE_SERVER, ...faults[trouble] });
  const server = d.resource(SERVER);
  expect((await server.tryApply({ ...small, timeouts: { create: "500ms" } })).errors).toHaveLength(1);
  remove();
  const { id, tainted } = server;
  expect(tainted).toBe(true);
  await server.in(await driver()).destroy();
  expect(await nova.find(`servers/${id}`)).toBeUndefined();
});

test("a first read that finds nothing is repeated", async () => {
  const d = await driver();
  d.inject({
    ...ONE_SERVER,
    times: 2,
    respond: { status: 404, body: { itemNotFound: { code: 404, message: "No." } } },
  });
  await (await d.create(SERVER, small)).settles(small);
  expect(d.writes().map(({ method }) => method)).toEqual(["POST", "PUT"]);
});

test("a create whose reply is lost is not repeated", async () => {
  const d = await driver();
  d.inject({ method: "POST", path: /servers$/, loseReply: 504 });
  await (await d.create(SERVER, small)).settles(small);
  expect(d.writes().map(({ method }) => method)).toEqual(["POST", "PUT"]);
});

test("an action waits for a busy server, but not for a locked one", async () => {
  const d = await driver();
  const server = await d.create(SERVER, small);
  const conflict = (message) => ({ status: 409, body: { conflictingRequest: { code: 409, message } } });
  d.inject({
    path: /action$/,
    times: 2,
    respond: conflict("Cannot 'stop' instance x while it is in task_state image_uploading"),
  });
  await server.updates({ ...small, power_state: "shutoff" });
  d.inject({ method: "DELETE", respond: conflict("Instance x is locked") });
  expect((await server.tryDestroy()).errors.join()).toMatch(/is locked/);
});
