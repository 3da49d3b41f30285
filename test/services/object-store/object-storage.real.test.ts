import { expect, onTestFinished, test } from "vitest";
import { createsFirst, movesLate } from "../../lifecycle/same-run.ts";
import { testCloud } from "../../support/cloud.ts";
import {
  headersOf,
  pathOf,
  removeContainer,
  SIGNING_KEY,
  signingMetadata,
} from "../../support/objects/object-store.ts";
import { behindProxy, setUp } from "../../support/real.ts";

const [CONTAINER, OBJECT, LINK] = ["container", "object", "tempurl"].map((kind) => `objectstorage_${kind}_v1`);

async function withContainer(context, settings = {}, suffix = "", needs = []) {
  const { cloud, run, name: label } = await setUp(context, ["object-store", ...needs]);
  const http = cloud.http("object-store");
  const name = label + suffix;
  onTestFinished(() => removeContainer(http, name));
  const container = await run.create(CONTAINER, { name, ...settings });
  return { cloud, http, name, run, container };
}

const withVersions = (context) => withContainer(context, {}, "", ["swift:object_versioning"]);

test("names and metadata stay text", async (context) => {
  const key = (await testCloud()).hasCeph ? await signingMetadata(await testCloud(), "") : { Temp_URL_Key: "clé %41" };
  const metadata = { ...key, note: "Grüße, 世界; a=b" };
  const acl = { container_read: ".referrer : *.example.org, .rlistings" };
  const { http, name, run, container } = await withContainer(context, { metadata, ...acl }, " ü%2F?#");
  await container.settles({ name, metadata, ...acl });
  const names = ["a/../b %41?x=1&y#é", "/lead//double/", "./世界 +"];
  for (const each of names) {
    const config = { container_name: name, name: each, content: each, metadata };
    const object = await run.create(OBJECT, config);
    await object.settles(config);
    const copy = { container_name: name, name: `copy ${each}`, copy_from: object.id };
    const whole = { container_name: name, name: `whole ${each}`, object_manifest: object.id };
    for (const other of [copy, whole]) {
      await (await run.create(OBJECT, other)).settles(other);
      const link = await run.create(LINK, { container: name, object: other.name, ttl: 600 });
      expect((await http.anonymous(link.state.url)).body).toBe(each);
    }
  }
  expect((await http.get(pathOf(name))).map((row) => row.name)).toEqual(expect.arrayContaining(names));
  expect((await headersOf(http, pathOf(name, names[0])))["x-object-meta-note"]).toBe(metadata.note);
});

test("a change of settings keeps the data, the expiry and what others set", async (context) => {
  const { http, name, run } = await withContainer(context);
  const config = { container_name: name, name: "page.html", content: "hello", delete_after: 5000 };
  const object = await run.create(OBJECT, { ...config, metadata: { old: "1" } });
  const expiry = (await headersOf(http, object.id))["x-delete-at"];
  await http.post(object.id, undefined, {
    "x-object-meta-old": "1",
    "x-object-meta-theirs": "2",
    "x-delete-at": expiry,
  });
  await object.updates({ ...config, metadata: { fresh: "3" }, content_disposition: "inline" });
  const headers = await headersOf(http, object.id);
  expect(headers).toMatchObject({ "x-object-meta-theirs": "2", "x-object-meta-fresh": "3", "x-delete-at": expiry });
  expect(headers).not.toHaveProperty("x-object-meta-old");
  expect([headers["content-type"], await http.get(object.id)]).toEqual([expect.stringMatching(/^text\/html/), "hello"]);
  await object.updates({ ...config, delete_after: undefined });
  expect(await headersOf(http, object.id)).not.toHaveProperty("x-delete-at");
});

test("what exists already is taken only if nothing can be lost", async (context) => {
  const { http, name, run } = await withContainer(context);
  const config = { container_name: name, name: "data", content: "theirs" };
  const { id } = await run.create(OBJECT, config);
  await expect(run.create(OBJECT, { ...config, content: "ours" })).rejects.toThrow(/exists already, with other data/);
  await expect(run.create(CONTAINER, { name, force_destroy: true })).rejects.toThrow(/force_destroy would delete/);
  await expect(run.create(CONTAINER, { name, container_read: ".r:*" })).rejects.toThrow(/who gets them/);
  expect(await headersOf(http, name)).not.toHaveProperty("x-container-read");
  const taken = { errors: [], warnings: [expect.stringMatching(/exists already/)] };
  expect(await run.resource(OBJECT).tryApply(config)).toEqual(taken);
  expect(await run.resource(CONTAINER).tryApply({ name })).toEqual(taken);
  expect((await run.import(CONTAINER, name)).state.container_sync_to).toBeNull();

  const imported = await run.import(OBJECT, id);
  await imported.updates({ container_name: name, name: "data", metadata: { seen: "yes" } });
  expect(await http.get(id)).toBe("theirs");
  await imported.updates({ ...config, content: "ours" });
  expect(await http.get(id)).toBe("ours");
});

test("a container that holds objects goes only with force_destroy", async (context) => {
  const { http, name, container } = await withContainer(context);
  await http.put(`${name}/data`, "0");
  expect((await container.tryDestroy()).errors).toEqual([expect.stringMatching(/"data".*force_destroy = true/)]);
  await container.updates({ name, force_destroy: true });
  await container.destroy();
  expect(await headersOf(http, name)).toBeUndefined();
});

test("a container that holds old versions goes only with force_destroy", async (context) => {
  const { http, name, container } = await withVersions(context);
  await http.put(`${name}/unversioned`, "0");
  await container.updates({ name, versioning: true });
  for (const text of ["1", "2"]) await http.put(`${name}/twice`, text);
  await http.delete(`${name}/twice`);
  expect((await container.tryDestroy()).errors).toEqual([expect.stringMatching(/"twice".*force_destroy = true/)]);
  await container.updates({ name, versioning: true, force_destroy: true });
  await container.destroy();
  expect(await headersOf(http, name)).toBeUndefined();
});

test("a lost reply neither adds a version nor takes one too many", async (context) => {
  const { cloud, http, name, run, container } = await withContainer(context);
  const archive = `${name}-old`;
  onTestFinished(() => removeContainer(http, archive));
  await run.create(CONTAINER, { name: archive });
  await container.updates({ name, versioning_legacy: [{ type: "versions", location: archive }] });
  await http.put(`${name}/data`, "earlier");
  const lossy = await behindProxy(context, cloud.env(), (method) =>
    /PUT|DELETE/.test(method) ? "lost, reset" : undefined,
  );
  const object = await lossy.run.create(OBJECT, { container_name: name, name: "data", content: "later" });
  expect([object.state.content_length, (await http.get(archive)).length]).toEqual([5, 1]);
  await object.destroy();
  expect(await http.get(`${name}/data`)).toBe("earlier");
});

test("an expired URL is made anew only with regenerate", async (context) => {
  const { name, run } = await withContainer(context);
  const config = { container: name, object: "x", ttl: -5, key: "secret", method: "post", split: "/v1/" };
  await (await run.create(LINK, config)).settles(config);
  const renewed = { ...config, regenerate: true };
  expect((await (await run.create(LINK, renewed)).plan(renewed)).action).toBe("create");
});

test("a sync begins, changes its key and gives way to versioning", async (context) => {
  const { http, name, run, container } = await withVersions(context);
  // Swift takes only the hosts that its operator allows.
  if (process.env.STACKWRIGHT_TEST_CLOUD) context.skip("needs the local cloud");
  const { service_catalog } = await run.data("identity_auth_scope_v3", { name });
  const [{ url }] = service_catalog.find(({ type }) => type === "object-store").endpoints;
  const config = { name, container_sync_to: `${url}/${name}-copy`, container_sync_key: "first" };
  await container.updates(config);
  await run.records(await run.import(CONTAINER, name), config, "container_sync_key");
  await container.updates({ ...config, container_sync_key: "second" });
  expect(await headersOf(http, name)).toMatchObject({
    "x-container-sync-to": config.container_sync_to,
    "x-container-sync-key": "second",
  });
  await container.updates({ name, versioning: true });
  expect(Object.keys(await headersOf(http, name)).filter((key) => key.includes("sync"))).toEqual([]);
  await container.updates(config);
  await container.destroy();
  await (await run.create(CONTAINER, config)).settles(config);
});

test("a URL is signed with each digest", async (context) => {
  const { cloud, http, name, run, container } = await withContainer(context);
  await container.apply({ name, metadata: await signingMetadata(cloud, "Temp-URL-Key-2") });
  await run.create(OBJECT, { container_name: name, name: "data", content: "hello" });
  for (const digest of ["sha1", "sha256", "sha512"]) {
    const link = await run.create(LINK, { container: name, object: "data", ttl: 600, digest, key: SIGNING_KEY });
    expect((await http.anonymous(link.state.url)).body).toBe("hello");
  }
});

test("a late delete leaves the object, the container and the account keys that have moved", async (context) => {
  const { http, name, run, container } = await withContainer(context, { metadata: { old: "1" }, force_destroy: true });
  await container.refresh();
  const moved = await run.create(CONTAINER, { name });
  expect((await container.tryDestroy({ refresh: false })).errors).toEqual([]);
  await moved.settles({ name });
  expect(await headersOf(http, pathOf(name))).not.toHaveProperty("x-container-meta-old");
  const object = [OBJECT, { container_name: name, name: "moved", content: "data" }] as const;
  await movesLate(run, object, object);
  await createsFirst(run, OBJECT, object[1], { ...object[1], content: "other" });
  await moved.destroy();
  await expect(run.import(CONTAINER, name)).rejects.toThrow();
  const account = ["objectstorage_account_v1", { metadata: { [name]: "kept" } }] as const;
  await movesLate(run, account, account);
});

test("an account's headers stay as they are from one refresh to the next", async (context) => {
  const { create } = await setUp(context, ["object-store"]);
  const account = await create("objectstorage_account_v1", {});
  const ids = () => ["Date", "X-Trans-Id", "X-Openstack-Request-Id"].map((name) => account.state.headers[name]);
  const before = ids();
  await account.refresh();
  expect(ids()).toEqual(before);
  expect(before).not.toContain(undefined);
});
