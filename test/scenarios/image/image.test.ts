import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { testCloud, uniqueName } from "../../support/cloud.ts";
import { driver } from "../../support/driver.ts";
import { scenario } from "../../support/scenario.ts";
import { DISK, fileOf, folder, md5, serve } from "./support.ts";

const image = (label, name, body) => `
  resource "openstack_images_image_v2" "${label}" {
    name             = "${name}:${label}"
    container_format = "bare"
    disk_format      = "raw"
    ${body}
  }`;

const three = ({ name, file, origin, cache }, body) =>
  image("subject", name, `local_file_path = "${file}"\n${body}`) +
  image("packed", name, `image_source_url = "${origin}/disk.gz"\ndecompress = true\nimage_cache_path = "${cache}"`) +
  image("fetched", name, `image_source_url = "${origin}/disk"\nweb_download = true`);

const lookups = (name) => `
  data "openstack_images_image_v2" "found" {
    name = "${name}:subject"
    tag  = "a"
  }
  data "openstack_images_image_ids_v2" "all" {
    name_regex = "^${name}:(subject|fetched)"
    sort       = "name:desc"
  }`;

const FIRST = `protected = true
  tags       = ["a", "b"]
  properties = { os_distro = "debian", "team/lead" = "x" }`;
const SECOND = `min_disk_gb = 2
  visibility = "shared"
  tags       = ["a"]
  properties = { os_distro = "debian", "team/lead" = "x" }`;

scenario("images from a file, a compressed URL and a web download", {
  given: async () => ({
    file: fileOf(DISK),
    cache: folder(),
    origin: await serve(({ url }, reply) => reply.end(url === "/disk" ? DISK : gzipSync(DISK))),
  }),
  steps: [
    {
      hcl: (given) => three(given, FIRST),
      async check({ fetch }) {
        for (const label of ["subject", "packed", "fetched"]) {
          expect(await fetch(label)).toMatchObject({ status: "active", checksum: md5(DISK), visibility: "private" });
        }
        expect(await fetch("subject")).toMatchObject({ protected: true, os_distro: "debian", "team/lead": "x" });
      },
    },
    {
      hcl: (given) => three(given, SECOND) + lookups(given.name),
      updates: ["subject"],
      async check({ fetch, state, id }) {
        const actual = await fetch("subject");
        expect(actual).toMatchObject({ protected: false, min_disk: 2, tags: ["a"], os_distro: "debian" });
        expect(state("data.found")).toMatchObject({ id: actual.id, properties: { os_hash_algo: "sha512" } });
        expect(state("data.all").ids).toEqual(["subject", "fetched"].map(id));
      },
    },
  ],
  // The look-ups would find nothing while the subject is gone.
  recover: ["packed"],
});

test("an image's properties change and go beside those that Glance adds", async () => {
  const http = (await testCloud()).http("image", "demo");
  const config = { name: uniqueName(), container_format: "bare", disk_format: "raw", local_file_path: fileOf(DISK) };
  const properties = { os_distro: "debian", "team/lead": "x" };
  const it = await (await driver()).create("images_image_v2", { ...config, properties });
  onTestFinished(() => http.delete(`images/${it.id}`));
  await it.updates({ ...config, properties: { os_distro: "ubuntu", hw_disk_bus: "scsi" } });
  const actual = await http.get(`images/${it.id}`);
  expect(actual).toMatchObject({ os_distro: "ubuntu", hw_disk_bus: "scsi", os_hash_algo: "sha512" });
  expect(actual).not.toHaveProperty("team/lead");
});
