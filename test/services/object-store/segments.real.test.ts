// The limit of one request is lowered here from 5 GiB to 1,000 bytes.
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { driver } from "../../support/driver.ts";
import { headersOf, pathOf, removeContainer } from "../../support/objects/object-store.ts";
import { setUp } from "../../support/real.ts";

const OBJECT = "objectstorage_object_v1";

async function withLargeFile(context, settings = {}) {
  const { cloud, name } = await setUp(context, ["object-store"]);
  const http = cloud.http("object-store");
  const run = await driver({ env: { STACKWRIGHT_SWIFT_MAX_BYTES: "1000" } });
  const folder = mkdtempSync(join(tmpdir(), "segments-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  onTestFinished(() => removeContainer(http, name));
  await run.create("objectstorage_container_v1", { name, ...settings });
  const holding = (text) => {
    writeFileSync(join(folder, "data"), text);
    const etag = createHash("md5").update(text).digest("hex");
    return { container_name: name, name: "big ü.txt", source: join(folder, "data"), etag };
  };
  const segments = async () =>
    (await http.get(`${pathOf(name)}?format=json&prefix=.stackwright`)).map((row) => row.name);
  return { http, name, run, holding, segments, stored: () => http.get(pathOf(name, "big ü.txt")) };
}

const text = (letter, length) => Array.from({ length }, (_, index) => (index % 7 ? letter : index % 10)).join("");

test("a large object goes up in segments, which are replaced and deleted with it", async (context) => {
  const { run, holding, segments, stored } = await withLargeFile(context);
  const first = holding(text("a", 2500));
  const object = await run.create(OBJECT, first);
  await object.settles(first);
  expect([await stored(), (await segments()).length]).toEqual([text("a", 2500), 3]);
  expect((await run.import(OBJECT, object.id)).state).toMatchObject({ etag: first.etag, content_length: 2500 });

  await object.updates({ ...first, metadata: { team: "web" } });
  await object.updates(holding(text("b", 2000)));
  expect([await stored(), (await segments()).length]).toEqual([text("b", 2000), 2]);
  await object.updates(holding("small"));
  expect([await stored(), await segments()]).toEqual(["small", []]);
  await object.updates(holding(text("c", 1001)));
  await object.destroy();
  expect(await segments()).toEqual([]);
});

test("segments expire with their object, and stop expiring with it", async (context) => {
  const { http, name, run, holding, segments } = await withLargeFile(context);
  const config = holding(text("a", 1500));
  const expiries = async () =>
    Promise.all(
      [config.name, ...(await segments())].map(
        async (each) => (await headersOf(http, pathOf(name, each)))["x-delete-at"],
      ),
    );
  const object = await run.create(OBJECT, { ...config, delete_after: 3600 });
  const [time, ...others] = await expiries();
  expect([Number(time) > 0, others]).toEqual([true, [time, time]]);
  await object.updates({ ...config, delete_at: "" });
  expect(await expiries()).toEqual([undefined, undefined, undefined]);
});

test("a copy of a large object owns none of its segments", async (context) => {
  const { name, run, holding, segments, stored } = await withLargeFile(context);
  const object = await run.create(OBJECT, holding(text("a", 1500)));
  const config = { container_name: name, name: "copy", copy_from: object.id };
  const copy = await run.create(OBJECT, config);
  await copy.settles(config);
  await copy.destroy();
  expect([await stored(), (await segments()).length]).toEqual([text("a", 1500), 2]);
});
