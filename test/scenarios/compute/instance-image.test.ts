import { scenario } from "../../support/scenario.ts";
import { fileOf } from "../image/support.ts";

const machine = (label, name, image) => `
  resource "openstack_compute_instance_v2" "${label}" {
    name         = "${name}"
    image_id     = ${image}
    flavor_name  = "m1.tiny"
    network_mode = "none"
  }`;

const config = ({ name, file }, note, format) => `
  resource "openstack_networking_network_v2" "lan" {
    description = "${note}"
  }
  data "openstack_images_image_v2" "cirros" {
    name       = "cirros"
    depends_on = [openstack_networking_network_v2.lan]
  }
  resource "openstack_images_image_v2" "own" {
    name             = "${name}"
    container_format = "${format}"
    disk_format      = "raw"
    local_file_path  = "${file}"
  }
  ${machine("looked_up", name, "data.openstack_images_image_v2.cirros.id")}
  ${machine("built", name, "openstack_images_image_v2.own.id")}`;

scenario("an image that is looked up late keeps its server, and a new one replaces it", {
  given: async () => ({ file: fileOf("disk") }),
  steps: [
    { hcl: (context) => config(context, "first", "bare") },
    {
      hcl: (context) => config(context, "second", "ovf"),
      updates: ["lan", "looked_up"],
      replaces: ["own", "built"],
      warning: /image_id is not known yet/,
    },
  ],
  import: false,
  recover: [],
});
