import { expect, test } from "vitest";
import { uniqueName } from "../../support/cloud.ts";
import { driver } from "../../support/driver.ts";
import { nova, SERVER, small } from "./servers.ts";

const AT_2_90 = { "openstack-api-version": "compute 2.90" };
const hostnameOf = async (id) => (await nova.get(`servers/${id}`, AT_2_90)).server["OS-EXT-SRV-ATTR:hostname"];

async function requestsOfPlan(server, config) {
  const d = await driver();
  await server.in(d).settles(config);
  return d.requests().length;
}

test("only a server that sets its hostname pays a request for it, and dropping it writes nothing", async () => {
  const d = await driver();
  const named = { ...small, hostname: "first" };
  const server = await d.create(SERVER, small);
  const usual = await requestsOfPlan(server, small);
  await server.updates(named);
  expect(await requestsOfPlan(server, named)).toBe(usual + 1);
  await nova.put(`servers/${server.id}`, { server: { hostname: "drifted" } }, AT_2_90);
  await server.updates(named);
  await d.records(server, small, "hostname");
  expect(await hostnameOf(server.id)).toBe("first");
  expect(await requestsOfPlan(server, small)).toBe(usual);
});

test("an imported server whose hostname differs gets the configured one by the second apply", async () => {
  const d = await driver();
  const server = await d.import(SERVER, (await d.create(SERVER, small)).id);
  const named = { ...small, hostname: "other" };
  await server.apply(named);
  await server.updates(named);
  expect(await hostnameOf(server.id)).toBe("other");
});

test("a server is found by its whole name as text, and never by a guess", async () => {
  const d = await driver();
  const prefix = uniqueName();
  const make = async (name, more = {}) => (await d.create(SERVER, { ...small, name: prefix + name, ...more })).id;
  const find = async (name, more = {}) => (await d.data(SERVER, { name: prefix + name, ...more })).id;
  const [dotted, tagged, other] = await Promise.all([make("a.("), make("ab(", { tags: ["x"] }), make("ab(")]);
  expect(await find("a.(")).toBe(dotted);
  expect(await find("ab(", { tags: ["x"] })).toBe(tagged);
  await expect(find("ab(")).rejects.toThrow(new RegExp(`More than one server.*${other}`, "s"));
  await expect(find(".*")).rejects.toThrow(/No server matches/);
  await expect(find("a.(", { id: other })).rejects.toThrow(/No server matches/);
  await expect(find("a.(", { metadata: { role: "db" } })).rejects.toThrow(/No server matches/);
  await expect(find("a.(", { power_state: "shutoff" })).rejects.toThrow(/No server matches/);
  await expect(d.data(SERVER, { id: "" })).rejects.toThrow(/another filter, such as name, is required/);
});
