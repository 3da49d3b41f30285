import { DISK, fileOf, folder, serve } from "../../scenarios/image/support.ts";
import { scenario } from "../../support/scenario.ts";

const image = (label, name, body) => `
  resource "openstack_images_image_v2" "${label}" {
    name             = "${name}-${label}"
    container_format = "bare"
    disk_format      = "raw"
    ${body}
  }`;

const two = ({ name, file, origin, cache }, body) =>
  image("local", name, `local_file_path = "${file}"\n${body}`) +
  image("remote", name, `image_source_url = "${origin}/disk"\nimage_cache_path = "${cache}"`);

const lookups = (name) => `
  data "openstack_images_image_v2" "found" {
    name       = "${name}-local"
    depends_on = [openstack_images_image_v2.local]
  }
  data "openstack_images_image_ids_v2" "all" { name_regex = "^${name}-" }`;

scenario("plain images", {
  given: async () => ({ file: fileOf(DISK), cache: folder(), origin: await serve((_, reply) => reply.end(DISK)) }),
  steps: [
    { hcl: (given) => two(given, `tags = ["a", "b"]\nproperties = { team = "a" }`) },
    { hcl: (given) => two(given, `tags = ["a"]\nmin_ram_mb = 64\nproperties = { team = "b" }`) + lookups(given.name) },
  ],
});
