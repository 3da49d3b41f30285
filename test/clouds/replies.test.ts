// Replies that other deployments give: Ceph, proxies that strip headers, and services that page in their own way.
import { describe, expect, test } from "vitest";
import { Account } from "../../src/cloud/account.ts";
import { projects } from "../../src/services/identity/api.ts";
import { at, head, write } from "../../src/services/object-store/api.ts";
import { volumeTypes } from "../../src/services/volume/api.ts";
import { reply, scriptedCloud } from "../support/scripted-cloud.ts";

const ID = { "x-trans-id": "tx1" };

async function scripted(...responders) {
  const { api, catalog, open } = await scriptedCloud();
  catalog.push(["identity", api.url]);
  api.script(...responders);
  const cloud = new Account(await open(), new AbortController().signal).begin(undefined, 60_000);
  return { cloud, seen: api.seen };
}

describe("object storage", () => {
  test.each([498, 409])("a %i to a HEAD is tried again", async (status) => {
    const { cloud } = await scripted(reply(status, "", ID), reply(status, "", ID), reply(204, "", ID));
    expect(await head(cloud, at("files"))).toMatchObject(ID);
  });

  test("a 498 to a create is tried again", async () => {
    const { cloud, seen } = await scripted(reply(498, "", ID), reply(201, "", ID));
    await write(cloud, "PUT", at("files"), {}, { repeatable: false });
    expect(seen).toHaveLength(2);
  });

  test("behind a proxy that strips request ids, a 404 means gone and prose means done", async () => {
    const { cloud, seen } = await scripted((response, { url, method }) =>
      reply(method === "PUT" ? 202 : url === "/" ? 204 : 404, method === "PUT" ? "<h1>Accepted</h1>" : "")(response),
    );
    expect(await head(cloud, at("files"))).toBeUndefined();
    const before = seen.length;
    expect(await head(cloud, at("other"))).toBeUndefined();
    await write(cloud, "PUT", at("files"));
    expect(seen.length - before).toBe(2);
  });

  test("where Swift's replies have request ids, a 404 without one is a proxy's", async () => {
    const { cloud } = await scripted((response, { url }) => (url === "/" ? reply(204, "", ID) : reply(404))(response));
    await expect(head(cloud, at("files"))).rejects.toThrow("not in the form of Swift's own errors");
  });
});

test.each(["NoNetworkAvailable", "FlavorDisabled"])("Neutron's 503 %s ends after a few tries", async (type) => {
  const body = { NeutronError: { type, message: "No.", detail: "" } };
  const { cloud, seen } = await scripted(reply(503, body, { "x-openstack-request-id": "req-1" }));
  await expect(cloud.request({ service: "network", method: "POST", path: ["networks"] })).rejects.toThrow(type);
  expect(seen).toHaveLength(5);
});

describe("pages", () => {
  const named = (id) => ({ id, name: id });

  test("Keystone is given a limit, and its link is followed", async () => {
    const first = { projects: [named("a")], truncated: true, links: { next: "https://other/v3/projects?marker=a" } };
    const { cloud, seen } = await scripted(reply(200, first), reply(200, { projects: [named("b")], links: {} }));
    expect((await cloud.list(projects)).map(({ id }) => id)).toEqual(["a", "b"]);
    expect(seen.map(({ url }) => url)).toEqual(["/v3/projects?limit=1000", "/v3/projects?limit=1000&marker=a"]);
  });

  test("a list that is cut short with no link is refused", async () => {
    const { cloud } = await scripted(reply(200, { projects: [named("a")], truncated: true, links: { next: null } }));
    await expect(cloud.list(projects)).rejects.toThrow("cut the project list short");
  });

  test("Cinder's types are followed under their singular key", async () => {
    const first = { volume_types: [named("a")], volume_type_links: [{ rel: "next", href: "/types?marker=a" }] };
    const { cloud } = await scripted(reply(200, first), reply(200, { volume_types: [named("b")] }));
    expect(await cloud.list(volumeTypes)).toHaveLength(2);
  });
});
