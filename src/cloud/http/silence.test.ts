import { expect, onTestFinished, test, vi } from "vitest";
import { reply, reset, scriptedCloud, stall } from "../../../test/support/scripted-cloud.ts";
import { OutcomeUnknownError } from "../errors.ts";
import { timeLimits } from "./time-limits.ts";

const GET = { service: "network", method: "GET", path: ["ports"] } as const;
const POST = { ...GET, method: "POST", body: {} } as const;
const ok = reply(200, {});

async function scripted(options, ...responders) {
  const { api, open } = await scriptedCloud();
  api.script(...responders);
  const connection = await open({}, options);
  return { api, send: (request) => connection.request(request).catch((error) => error) };
}

test.each([
  ["read", 300_000, 0, 60_000, 300_000],
  ["read", 30_000, 0, 10_000, 30_000],
  ["read", 30_000, 2, 30_000, 30_000],
  ["read", -1, 0, 3000, 3000],
  ["write", 60_000, 0, 20_000, 60_000],
  ["singleWrite", 1000, 0, 180_000, 180_000],
  ["upload", 1000, 0, 600_000, Infinity],
])("a %s with %i ms left after %i stalls", (kind, left, stalls, stallMs, totalMs) => {
  expect(timeLimits(kind, left, stalls)).toEqual({ stallMs, totalMs });
});

test("a reply that trickles is cut off at the deadline", async () => {
  const { send } = await scripted({}, (response) => {
    const timer = setInterval(() => response.write(" "), 50);
    onTestFinished(() => clearInterval(timer));
  });
  expect((await send({ ...GET, deadline: Date.now() + 100 })).message).toContain("timeout has passed");
});

test("a stalled read is sent again within a short timeout", async () => {
  const { send } = await scripted({}, stall, ok);
  expect(await send({ ...GET, deadline: Date.now() + 9000 })).toMatchObject({ status: 200 });
});

test("a service that never answers is probed without the token, and waited for once", async () => {
  const { send, api } = await scripted({ quietMs: 300, backoffMs: 1000 }, stall);
  expect((await send(GET)).message).toContain("answers no request at all");
  expect([...new Set(api.seen.map(({ url, headers }) => `${url} ${"x-auth-token" in headers}`))]).toEqual([
    "/v2.0/ports true",
    "/ false",
  ]);
  expect(api.seen.filter(({ url }) => url !== "/")).toHaveLength(1);
  expect((await send(GET)).message).toContain("was not sent");
});

test("a first request with little time, such as a plan's check, does not fail the next on a slow service", async () => {
  const { send } = await scripted({ backoffMs: 1000 }, stall, ok);
  expect((await send({ ...GET, deadline: Date.now() + 100 })).message).toContain("timeout has passed");
  expect(await send(POST)).toMatchObject({ status: 200 });
});

test("a dispensable write that runs out of time does not fail the next request", async () => {
  const { send, api } = await scripted({ quietMs: 20, backoffMs: 20 }, ok, reset);
  await send(GET);
  const write = { ...POST, method: "PUT", dispensable: true, deadline: Date.now() + 600 };
  expect((await send(write)).message).toContain("no reply");
  api.script(ok);
  expect(await send(GET)).toMatchObject({ status: 200 });
});

test("a first request that stalls is waited for as long as any other", async () => {
  const held = [];
  const { send } = await scripted({ quietMs: 300 }, (response, { url }) => {
    if (held.push(response) === 3) ok(held[0]);
    else if (url === "/") setImmediate(() => reset(response));
  });
  expect(await send(GET)).toMatchObject({ status: 200 });
});

test("a slow service that answers probes is waited for", async () => {
  const held = [];
  let probes = 0;
  const { send } = await scripted({ quietMs: 300 }, (response, { url }) => {
    if (url !== "/") held.push(response);
    else ok(response);
    if (url === "/" && ++probes === 5) ok(held[0]);
  });
  expect(await send(GET)).toMatchObject({ status: 200 });
});

test.each(Object.entries({ stall, reset }))(
  "a run that only reads gives up a service that falls to %s",
  async (_, fault) => {
    const { send } = await scripted({ quietMs: 100 }, ok, fault);
    await send(GET);
    expect((await send({ ...GET, deadline: Infinity })).message).toContain("no reply");
  },
);

test("a run that has written waits out an outage", async () => {
  const { send } = await scripted({ quietMs: 20 }, ok, ...Array(12).fill(reset), ok);
  await send(POST);
  expect(await send(GET)).toMatchObject({ status: 200 });
});

test("a stalled create outlasts an interrupt only so long, and is reported as undecided", async () => {
  const { send, api } = await scripted({ quietMs: 200 }, ok, stall);
  await send(GET);
  const controller = new AbortController();
  const result = send({ ...POST, signal: controller.signal });
  await vi.waitUntil(() => api.seen.length === 2, 60_000);
  controller.abort();
  expect(await result).toBeInstanceOf(OutcomeUnknownError);
  expect((await result).message).toContain("after the interrupt");
});
