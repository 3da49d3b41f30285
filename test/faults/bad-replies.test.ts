// A bad reply gives a clear error or the right result, and never drops an object from the state.
import { expect, onTestFinished, test } from "vitest";
import { startSandbox } from "../../src/sandbox/index.ts";
import { NETWORK } from "../services/network/networking.ts";
import { uniqueName } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";
import { serve } from "../support/scripted-cloud.ts";

const READ = { service: "network", method: "GET", path: /networks/ };
const json = { "content-type": "application/json" };

test.each([
  ["truncated JSON", { respond: { status: 200, body: '{"network": {"id', headers: json } }, /not valid JSON/],
  ["an empty body", { respond: { status: 200 } }, /not valid JSON/],
  ["HTML", { respond: { status: 200, body: "<html>Log in</html>" } }, /not valid JSON/],
  ["a proxy's 404", { respond: { status: 404, body: "<html>nginx</html>" } }, /404.*not in the form/],
  ["null", { respond: { status: 200, body: "null" } }, /cannot be used/],
  ["no envelope", { rewrite: () => ({}) }, /is missing/],
  ["a missing field", { rewrite: ({ network }) => void delete network.id }, /id is missing/],
  ["a wrong type", { rewrite: () => ({ network: { id: [] } }) }, /id is not of the expected type/],
  ["an unknown HTTP status", { respond: { status: 499 } }, /499/],
  ["an oversized body", { respond: { status: 200, body: " ".repeat(2 ** 27 + 1) } }, /limit of 128 MiB/],
])("%s fails a plan and keeps the object", async (_, fault, message) => {
  const d = await driver();
  const network = await d.create(NETWORK, {});
  const { state } = network;
  const mend = d.inject({ ...READ, ...fault });
  expect((await network.tryPlan({})).errors).toEqual([expect.stringMatching(message)]);
  expect(network.state).toEqual(state);
  mend();
  await network.settles({});
});

test.each([[null], [7], ["text"], [[7]], [{ a: {} }], [undefined]])(
  "%j in any one field is survived",
  async (value) => {
    const d = await driver();
    const { id, state } = await d.create(NETWORK, {});
    let keys = [];
    d.inject({ ...READ, times: 1, after: (_, reply) => (keys = Object.keys(reply.network)) });
    await d.open(NETWORK, state).refresh();
    expect(keys).toContain("mtu");
    for (const key of keys.filter((each) => each !== "id")) {
      const mend = d.inject({ ...READ, rewrite: ({ network }) => ({ network: { ...network, [key]: value } }) });
      const network = d.open(NETWORK, state);
      await network.tryPlan({});
      expect(network.id, key).toBe(id);
      mend();
    }
  },
);

test("a status that nobody knows ends in a timeout that names it, with the id kept", async () => {
  const d = await driver();
  d.inject({
    path: /volumes\//,
    method: "GET",
    rewrite: ({ volume }) => volume && { volume: { ...volume, status: "musing" } },
  });
  const volume = d.resource("blockstorage_volume_v3");
  const { errors } = await volume.tryApply({ size: 1, timeouts: { create: "1s" } });
  expect(errors).toEqual([expect.stringMatching(/Timed out.*musing/)]);
  expect(volume.id).toBeTruthy();
});

test("endless paging is reported", async () => {
  const d = await driver();
  d.inject({
    ...READ,
    respond: { status: 200, body: { networks: [], networks_links: [{ rel: "next", href: "?marker=a" }] } },
  });
  await expect(d.data(NETWORK, { name: "a" })).rejects.toThrow("do not end");
});

test("a host that a next-page link or a redirect names gets no request", async () => {
  const [d, other, name] = [await driver(), await serve(), uniqueName()];
  const network = await d.create(NETWORK, { name });
  const networks_links = [{ rel: "next", href: `${other.url}/v2.0/networks?marker=${network.id}` }];
  d.inject({ ...READ, times: 1, rewrite: (reply) => ({ ...reply, networks_links }) });
  expect((await d.data(NETWORK, { name })).id).toBe(network.id);
  d.inject({ ...READ, respond: { status: 307, headers: { location: other.url } } });
  await expect(network.refresh()).rejects.toThrow("was not followed");
  expect(network.id).toBeTruthy();
  expect(other.seen).toEqual([]);
});

test("throttling lowers concurrency, and nothing is resent before Retry-After", async () => {
  const d = await driver();
  const { state } = await d.create(NETWORK, {});
  const [refused, resent] = [[], []];
  const gate = d.inject({ ...READ, times: 16, stall: true });
  const respond = { status: 429, headers: { "retry-after": "1" } };
  d.inject({ ...READ, times: 16, respond, before: () => refused.push(Date.now()) });
  let [active, most] = [0, 0];
  const before = () => {
    resent.push(Date.now());
    most = Math.max(most, ++active);
  };
  d.inject({ ...READ, before });
  d.inject({ ...READ, stall: 100, after: () => active-- });
  d.mark();
  const reads = Promise.all(Array.from({ length: 16 }, () => d.open(NETWORK, state).refresh()));
  await expect.poll(() => d.requests().length, { timeout: 60_000 }).toBe(16);
  gate();
  await reads;
  expect(most).toBeLessThanOrEqual(12);
  expect(resent[0] - refused[0]).toBeGreaterThanOrEqual(990);
});

test("an expired token is renewed once for all", async () => {
  const sandbox = await startSandbox();
  onTestFinished(() => sandbox.close());
  const d = await driver({ sandbox });
  const { state } = await d.create(NETWORK, {});
  const token = d.requests().at(-1).headers["x-auth-token"];
  const respond = { status: 401, body: { error: { code: 401, message: "The token has expired." } } };
  d.inject({ ...READ, when: ({ headers }) => headers["x-auth-token"] === token, respond });
  d.mark();
  await Promise.all(Array.from({ length: 20 }, () => d.open(NETWORK, state).refresh()));
  expect(d.requests().filter(({ path }) => path.endsWith("/auth/tokens"))).toHaveLength(1);
});
