import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { DISK, fileOf, folder, md5, PATCH, serve } from "../../scenarios/image/support.ts";
import { testCloud, uniqueName } from "../../support/cloud.ts";
import { driver, UNKNOWN } from "../../support/driver.ts";

/** DISK, as the tools of these names compress it. */
const PACKED = {
  gzip: gzipSync(DISK),
  bzip2: Buffer.from(
    "QlpoOTFBWSZTWbrv3isBt3GBgAQoCAAgAFBmmgmqDSoQiZShCJxUIROKhCJ5igrJMprNKnje8AST8AwAIUBAAQACgzTQTVBqApSsoClK5AUpXIClK8XckU4UJDQkKeJA",
    "base64",
  ),
  xz: Buffer.from(
    "/Td6WFoAAATm1rRGAgAhARYAAAB0L+Wj8k9/APRdADIaSs1u1W3cSXciOH0ox4CCD/sQ1KYtWTgJcmCjGJbbDhxvDzhYw+BGnearVIJ3T1MVGQD6f2kpeSGS6xxc5RUySZ7FFDEORoD0waEmIFl56ScbRywdHE6k8qQNYN3rcrLkRvZU8Ih1LDDbwlBUkSKXBgNfyXA7FMAyN5ilFQGl6KMJKuyq/1omrHIMFpKnvjmPJOFwnqcjX+woy4XRlZiKfiqR8id19xnABphNmP3Yr9WQD8QlU/j1kTYxBaWw7m/BcE1HDNGREaqtYB26zrEnGFxZhulmUli+6XasWeTlWwUI+cfarfz7Uit0zR5O8O8KAAAAC9W77GehW/oAAZACgJ9JAEQsXp6xxGf7AgAAAAAEWVo=",
    "base64",
  ),
  zstd: Buffer.from(
    "KLUv/QRYZAAAIGRpc2sBAPn/544ITAAACGQBAPz/ORACTAAACGQBAPz/ORACTAAACGQBAPz/ORACTAAACGQBAPz/ORACTAAACGQBAPz/ORACTAAACGQBAPz/ORACTAAACGQBAPz/ORACTAAACGQBAPz/ORACRQAACGQBAHzPDoSlzpLL",
    "base64",
  ),
};

const IMAGE = "images_image_v2";
const glance = (await testCloud()).http("image", "demo");
const refusal = (status, message) => ({ status, body: { code: `${status} Refused`, title: "Refused", message } });
const base = () => ({ name: uniqueName(), container_format: "bare", disk_format: "raw" });
const local = (extra = {}, data = DISK) => ({ ...base(), local_file_path: fileOf(data), ...extra });
const remote = (url, extra = {}) => ({ ...base(), image_source_url: url, image_cache_path: folder(), ...extra });
const show = ({ id }) => glance.get(`images/${id}`);
const setOutside = ({ id }, key, value) =>
  glance.request("PATCH", `images/${id}`, [{ op: "add", path: `/${key}`, value }], PATCH);
const showing = (values) => ({ service: "image", method: "GET", rewrite: (row) => ({ ...row, ...values }) });
const create = async (config) => (await driver()).create(IMAGE, config);

/** The create must fail and leave an id, by which a destroy removes the image. Gives the error. */
async function failsTainted(config, message, arm = (_) => []) {
  const d = await driver();
  const removers = arm(d).map((fault) => d.inject(fault));
  const it = d.resource(IMAGE);
  const { errors } = await it.tryApply(config);
  for (const remove of removers) remove();
  expect(errors).toEqual([expect.stringMatching(message)]);
  const { id } = await show(it);
  expect(it.tainted).toBe(true);
  await it.in(await driver()).destroy();
  expect(await glance.find(`images/${id}`)).toBeUndefined();
  return errors[0];
}

describe("changes", () => {
  test("everything but the data changes in place, and back", async () => {
    const config = local();
    const it = await create(config);
    const { id } = it;
    await it.updates({
      ...config,
      name: "new",
      protected: true,
      hidden: true,
      min_disk_gb: 2,
      min_ram_mb: 64,
      tags: ["a"],
    });
    expect(await show(it)).toMatchObject({
      id,
      name: "new",
      protected: true,
      os_hidden: true,
      min_disk: 2,
      min_ram: 64,
    });
    expect((await it.tryDestroy()).errors).toEqual([expect.stringContaining("is protected")]);
    await it.updates(config);
    expect(await show(it)).toMatchObject({ id, protected: false, os_hidden: false, min_disk: 0, tags: [] });
    expect((await it.plan({ ...config, local_file_path: "other" })).action).toBe("replace");
  });

  test("what Glance and others add settles and stays, while configured properties change and go", async () => {
    const d = await driver();
    const config = local({ properties: { os_distro: "debian", os_version: "12", team: "a" } });
    const it = await d.create(IMAGE, config);
    d.sandbox.patch("images", it.id, { direct_url: "rbd://x", signature_verified: "False" });
    await it.settles(config);
    expect(it.state.properties).toMatchObject({ direct_url: "rbd://x", os_hash_algo: "sha512", team: "a" });
    await it.updates({ ...config, properties: { os_distro: "ubuntu", empty: "" } });
    const actual = await show(it);
    expect(actual).toMatchObject({ os_distro: "ubuntu", empty: "", signature_verified: "False" });
    expect([actual.os_version, actual.team]).toEqual([undefined, undefined]);
    await it.updates({ ...config, properties: null });
    expect(await show(it)).not.toHaveProperty("os_distro");
  });

  test("drift is seen and repaired", async () => {
    const config = local({ properties: { os_distro: "debian" } });
    const it = await create(config);
    await setOutside(it, "os_distro", "other");
    await setOutside(it, "visibility", "community");
    expect((await it.updates(config)).changed).toEqual(["properties", "updated_at", "visibility"]);
    await glance.delete(`images/${it.id}`);
    expect((await it.plan(config)).action).toBe("create");
  });

  test("a removal whose reply is lost succeeds", async () => {
    const d = await driver();
    const config = local({ properties: { a: "1", b: "2" } });
    const it = await d.create(IMAGE, config);
    d.inject({ method: "PATCH", times: 1, loseReply: "reset" });
    await it.updates({ ...config, properties: { a: "1" } });
  });

  test("a replacement that could not get its id back is refused", async () => {
    const config = local({ image_id: randomUUID() });
    const it = await create(config);
    expect(it.id).toBe(config.image_id);
    expect((await it.tryPlan({ ...config, disk_format: "iso" })).errors).toEqual([expect.stringContaining("id twice")]);
    expect((await it.plan({ ...config, disk_format: "iso", image_id: randomUUID() })).action).toBe("replace");
  });

  test("upstream's state from another machine plans nothing, and an import records the source", async () => {
    const d = await driver();
    const origin = await serve((_, reply) => reply.end(PACKED.gzip));
    const config = remote(origin, { decompress: true, verify_checksum: true, properties: { a: "1" } });
    const it = await d.create(IMAGE, config);
    await it.refresh();
    await d.open(IMAGE, it.state).settles({ ...config, image_cache_path: null });
    await setOutside(it, "foreign", "x");
    const imported = await d.import(IMAGE, it.id);
    const whole = { ...config, properties: { a: "1", foreign: "x" } };
    await d.records(imported, whole, "decompress", "image_cache_path", "image_source_url", "verify_checksum");
    await imported.updates({ ...config, name: "renamed", properties: { a: "2" } });
    expect(await show(it)).toMatchObject({ a: "2" });
    expect(await show(it)).not.toHaveProperty("foreign");
  });

  test.each(["queued", "saving", "importing", "deactivated", "killed"])("status %s stops no run", async (status) => {
    const d = await driver();
    const config = local();
    const it = await d.create(IMAGE, config);
    d.sandbox.patch("images", it.id, { status });
    const { action, warnings } = await it.plan(config);
    expect([action, warnings.length]).toEqual(["none", status === "killed" ? 1 : 0]);
    await it.destroy();
  });

  test.each([
    [{}, /local_file_path.* or image_source_url/],
    [{ local_file_path: "/no/such/disk" }, /Cannot read local_file_path.*no such file/],
    [{ local_file_path: "." }, /is a folder/],
    [{ image_source_url: "ftp://me:hunter22@127.0.0.1/x" }, /^(?!.*hunter22).*must be an https/s],
    [{ image_source_url: "http://127.0.0.1/x", web_download: true, image_source_password: "x" }, /cannot pass on/],
    [{ local_file_path: "x", properties: { visibility: "public" } }, /cannot hold visibility/],
  ])("%j is refused before any write", async (extra, message) => {
    const d = await driver();
    expect((await d.resource(IMAGE).tryApply({ ...base(), ...extra })).errors).toEqual([
      expect.stringMatching(message),
    ]);
    expect(d.writes()).toEqual([]);
  });

  test("unknown values pass the plan", async () => {
    const config = { ...base(), image_source_url: UNKNOWN, properties: { a: UNKNOWN } };
    expect((await (await driver()).resource(IMAGE).plan(config)).action).toBe("create");
  });
});

describe("failures", () => {
  test("a refused upload leaves the id, and no protection", () =>
    failsTainted(local({ protected: true }), /Store is full.*req-/s, () => [
      { path: /file$/, respond: refusal(413, "Store is full") },
    ]));

  test("a wrong checksum fails unless the check is off", async () => {
    await failsTainted(local(), new RegExp(`checksum is bad.*${md5(DISK)}`), () => [showing({ checksum: "bad" })]);
    const d = await driver();
    d.inject(showing({ checksum: "bad" }));
    expect((await d.create(IMAGE, local({ verify_checksum: false }))).state.checksum).toBe("bad");
  });

  test("a killed image, a timeout and an interruption leave the id", async () => {
    await failsTainted(local(), /status killed.*req-/s, () => [showing({ status: "killed" })]);
    await failsTainted(local({ timeouts: { create: "30ms" } }), /Timed out.*saving/, () => [
      showing({ status: "saving" }),
    ]);
    await failsTainted(local(), /Interrupted/, (d) => [{ path: /file$/, before: () => d.stop(), reset: true }]);
  });

  test.each([
    ["a replica that denies the image", { method: "GET", respond: refusal(404, "No image found") }],
    ["a replica that denies its upload", { path: /file$/, respond: refusal(404, "No image found") }],
    ["a lost reply to the create", { method: "POST", loseReply: "reset" }],
    ["a dropped create", { method: "POST", reset: true }],
    ["a lost reply to the upload", { path: /file$/, loseReply: 504 }],
    ["a dropped upload", { path: /file$/, reset: true }],
  ])("%s ends with one whole image", async (_, fault) => {
    const d = await driver();
    d.inject({ service: "image", times: 1, ...fault });
    const config = local();
    const { id } = await d.create(IMAGE, config);
    expect((await glance.get(`images?name=${config.name}`)).images).toMatchObject([{ id, checksum: md5(DISK) }]);
  });

  test("a failed web download gives Glance's reason at once", async () => {
    const origin = await serve((_, reply) => reply.writeHead(404).end());
    await failsTainted(remote(origin, { web_download: true }), /could not import.*Task failed.*reach the URL/);
  });

  test("a web download that fails between two polls, with no store to blame, is noticed", async () => {
    const origin = await serve((_, reply) => reply.writeHead(404).end());
    const queued = showing({ status: "queued", os_glance_failed_import: "" });
    await failsTainted(remote(origin, { web_download: true }), /could not import/, () => [queued]);
  });

  test("a web download that the cloud converts settles", async () => {
    const d = await driver();
    d.inject(showing({ disk_format: "qcow2" }));
    const config = remote(await serve((_, reply) => reply.end(DISK)), { web_download: true });
    await (await d.create(IMAGE, config)).settles(config);
  });

  test.each([false, true])("a URL's credentials stay out of errors (web_download = %s)", async (web_download) => {
    const origin = await serve((_, reply) => reply.writeHead(403).end());
    const url = `${origin.replace("//", "//me:hunter%4022@")}/disk?X-Key=abcdef123456`;
    const echo = { path: /import$/, respond: refusal(400, `URI does not pass filtering: ${url}`) };
    const error = await failsTainted(remote(url, { web_download }), /\/disk/, () => [echo]);
    expect(error).not.toMatch(/hunter|abcdef/);
  });
});

describe("downloads", () => {
  test.each([true, false])("new bytes are never stale (ETag: %s)", async (tagged) => {
    let data = DISK;
    const config = remote(await serve((_, reply) => reply.writeHead(200, tagged ? { etag: md5(data) } : {}).end(data)));
    await create(config);
    data = Buffer.from(DISK).reverse();
    expect((await create(config)).state.checksum).toBe(md5(data));
    expect(readdirSync(config.image_cache_path)).toHaveLength(tagged ? 1 : 0);
  });

  test("a broken download leaves no entry, and a whole one is reused", async () => {
    let whole = false;
    const origin = await serve((_, reply) => {
      reply.writeHead(200, { etag: "1", "content-length": DISK.length });
      if (whole) reply.end(DISK);
      else reply.write(DISK.subarray(0, 1000), () => reply.socket?.end());
    });
    const config = remote(origin);
    await failsTainted(config, /Cannot download/);
    expect(readdirSync(config.image_cache_path)).toEqual([]);
    for (whole of [true, false]) expect((await create(config)).state.checksum).toBe(md5(DISK));
  });

  test("one URL serves with and without decompress, behind a password", async () => {
    const origin = await serve(({ headers }, reply) =>
      reply.writeHead(headers.authorization === `Basic ${btoa("me:pw")}` ? 200 : 401, { etag: "1" }).end(PACKED.xz),
    );
    const config = remote(origin, { image_source_username: "me", image_source_password: "pw" });
    const made = await Promise.all([true, false, true].map((decompress) => create({ ...config, decompress })));
    expect(made.map(({ state }) => state.checksum)).toEqual([DISK, PACKED.xz, DISK].map(md5));
  });

  test("data that is not compressed cannot be decompressed", async () => {
    await failsTainted(remote(await serve((_, reply) => reply.end(DISK)), { decompress: true }), /not gzip/);
  });
});

describe.each(Object.entries(PACKED))("%s", (format, packed) => {
  test("every stream of a file is decompressed", async () => {
    const { state } = await create(local({ decompress: true }, Buffer.concat([packed, packed])));
    expect(state.checksum).toBe(md5(Buffer.concat([DISK, DISK])));
  });

  test("a file that is cut short or damaged fails", async () => {
    const middle = packed.length >> 1;
    const damaged = packed.map((byte, at) => (at === middle ? ~byte : byte));
    for (const data of [packed.subarray(0, middle), packed.subarray(0, -2), damaged]) {
      await failsTainted(local({ decompress: true }, data), `cannot be decompressed as ${format}`);
    }
  });
});

test("look-ups apply every filter", async () => {
  const d = await driver();
  const tag = uniqueName();
  const make = (name, extra, data?) => d.create(IMAGE, local({ name: `${tag} ${name}`, tags: [tag], ...extra }, data));
  const newer = await make("a", { properties: { os_distro: "debian" }, tags: [tag, "x"] });
  const older = await make("b", { visibility: "shared" }, Buffer.from("small"));
  const hidden = await make("c", { hidden: true });
  d.sandbox.patch("images", older.id, { created_at: "2020-01-01T00:00:00Z" });
  const ids = async (filter) => (await d.data("images_image_ids_v2", { tag, ...filter })).ids;
  expect(await ids({ size_max: 0 })).toEqual([newer.id, older.id]);
  expect(await ids({ hidden: true })).toEqual([hidden.id]);
  for (const filter of [{ tags: ["x"] }, { size_min: 6 }, { visibility: "private" }, { name_regex: "a$" }]) {
    expect(await ids(filter)).toEqual([newer.id]);
  }
  const found = { id: newer.id, name: `${tag} a`, disk_format: "raw", hidden: false, size_bytes: DISK.length };
  expect(await d.data(IMAGE, { tag, most_recent: true })).toMatchObject({ ...found, tags: [tag, "x"] });
  await expect(d.data(IMAGE, { tag })).rejects.toThrow(older.id);
  const properties = { os_distro: "debian" };
  expect((await d.data(IMAGE, { tag, properties })).id).toBe(newer.id);
  await expect(d.data(IMAGE, { tag, size_max: 5, properties })).rejects.toThrow(/No image matches/);
  expect((await d.data(IMAGE, { name: `${tag} b`, properties })).id).toBe(older.id);
});
